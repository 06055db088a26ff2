"""Record batches as other clients write them, and as nobody should."""

import struct
import zlib

import cramjam
import pytest
import zstandard
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.memory_records import MemoryRecords
from aiokafka.record.util import calc_crc32c
from hypothesis import given, settings
from hypothesis import strategies as st
from kafka.codec import gzip_encode, lz4_encode, snappy_encode

from rumourwatch.inference.errors import RecordError
from rumourwatch.stream.kafka.batches import MAX_BATCH_BYTES, sanitise, value_of

VALUES = [b"%d" % n * 40_000 for n in range(3)]
PACKINGS = {
    "gzip": (1, gzip_encode),
    "snappy in Java's blocks": (2, snappy_encode),
    "snappy in one block": (2, lambda body: snappy_encode(body, xerial_compatible=False)),
    "snappy with its version reversed": (
        2,
        lambda body: b"\x82SNAPPY\0" + struct.pack("<ii", 1, 1) + snappy_encode(body)[16:],
    ),
    "lz4": (3, lz4_encode),
    "zstd of no stated size": (4, zstandard.ZstdCompressor(write_content_size=False).compress),
    "zstd in two frames": (4, lambda b: zstandard.compress(b[:9]) + zstandard.compress(b[9:])),
}


def batch(values, attributes=0, pack=bytes, headers=(), offset=0):
    builder = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, 2**30)
    for n, value in enumerate(values):
        builder.append(n, 1, None, value, list(headers))
    plain = bytes(builder.build())
    checked = struct.pack(">h", attributes) + plain[23:61] + bytes(pack(plain[61:]))
    return struct.pack(">qiibI", offset, len(checked) + 9, 0, 2, calc_crc32c(checked)) + checked


def read(fetched):
    """Give each record's offset, with its value or the reason that it has none."""
    batches, found = MemoryRecords(sanitise(fetched)), {}
    while batches.has_next():
        own = batches.next_batch()
        assert own.validate_crc()
        for record in own:
            try:
                found[record.offset] = value_of(record)
            except RecordError as error:
                found[record.offset] = str(error)
    return found


@pytest.mark.parametrize("packing", PACKINGS.values(), ids=PACKINGS)
def test_every_packing_is_read_and_a_last_part_of_a_batch_is_left(packing):
    whole = batch(VALUES, *packing)
    assert read(whole + whole[:-1]) == dict(enumerate(VALUES))


@pytest.mark.parametrize("name", ["gzip", "snappy in one block", "lz4", "zstd of no stated size"])
def test_a_batch_that_unpacks_past_the_limit_is_refused_alone(name):
    codec, pack = PACKINGS[name]
    pack = (lambda body: zlib.compress(body, 1, wbits=31)) if name == "gzip" else pack
    bomb = batch([b"", b""], codec, lambda _: pack(bytes(MAX_BATCH_BYTES + 1)))
    assert read(bomb + batch([b"good"], offset=2)) == {
        1: "the batch of offsets 0 to 1 does not unpack within 33,554,432 bytes",
        2: b"good",
    }


def test_a_fetch_of_many_small_batches_unpacks_only_its_start():
    one = batch([bytes(2**20)], 4, cramjam.zstd.compress)
    fetched = b"".join(struct.pack(">q", offset) + one[8:] for offset in range(1000))
    assert list(read(fetched)) == [0, 1]


def test_a_header_whose_name_is_not_text_costs_no_record():
    odd = batch(VALUES, pack=lambda b: b.replace(b"name", b"\xffame"), headers=[("name", None)])
    assert read(odd) == dict(enumerate(VALUES))


def test_a_damaged_batch_is_fetched_again_before_it_is_given_up():
    damaged = batch([b"one", b"two"]).replace(b"two", b"owt") + batch([b"good"], offset=2)
    assert read(damaged) == {}
    assert read(damaged) == {1: "the batch of offsets 0 to 1 fails its checksum"}


def test_a_marker_that_compaction_has_emptied_is_no_marker():
    assert not MemoryRecords(sanitise(batch([], attributes=0x30))).next_batch().is_control_batch


@settings(max_examples=300)
@given(st.integers(0, 7), st.integers(0, 29), st.binary(max_size=12), st.booleans())
def test_no_content_makes_the_client_fail(codec, at, junk, is_packed):
    pack = dict(PACKINGS.values()).get(codec, bytes) if is_packed else bytes
    odd = batch([b"one", b"two"], codec, lambda b: pack(b[:at] + junk + b[at + len(junk) :]))
    assert read(odd + batch([b"good"], offset=1000))[1000] == b"good"
