"""Sanitising fetched record batches before a Kafka client parses them.

Both clients unpack a batch without any limit, and fail on a damaged one at every fetch. So what
they fetch is first rewritten as plain batches of a bounded size. One that cannot be read becomes a
single record with no value, whose header gives the cause.
"""

import mmap
import struct
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import cramjam
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import (
    DefaultRecordBase,
    DefaultRecordBatch,
    DefaultRecordBatchBuilder,
)
from aiokafka.record.util import calc_crc32c, decode_varint, encode_varint

from rumourwatch.inference.errors import RecordError

MAX_BATCH_BYTES = 32 * 2**20
"""The largest batch once unpacked. Producers keep to 1 MB by default."""
UNREADABLE = "rumourwatch-unreadable"

_ENOUGH_BYTES = 2 * 2**20
"""The most to unpack from one partition's fetch. The client asks again for what follows."""
_HEADER, _CHECKED_FROM = DefaultRecordBase.HEADER_STRUCT, DefaultRecordBase.ATTRIBUTES_OFFSET
_CODEC, _CONTROL = DefaultRecordBase.CODEC_MASK, DefaultRecordBase.CONTROL_MASK
_FRAME = struct.Struct(">qi")
_XERIAL = b"\x82SNAPPY\0"
_PARSE_ERRORS = CorruptRecordException, ValueError, IndexError, OverflowError
_failed_once: deque[int] = deque(maxlen=1000)


class _Header(NamedTuple):
    base_offset: int
    length: int
    leader_epoch: int
    magic: int
    crc: int
    attributes: int
    last_offset_delta: int
    first_timestamp: int
    max_timestamp: int
    producer_id: int
    producer_epoch: int
    base_sequence: int
    records: int

    def with_body(self, body: bytes) -> bytes:
        """Make an uncompressed batch. An empty marker, which compaction leaves, becomes plain."""
        attributes = self.attributes & ~_CODEC & ~(0 if self.records else _CONTROL)
        length = _HEADER.size - _FRAME.size + len(body)
        header = self._replace(attributes=attributes, length=length)
        crc = calc_crc32c(_HEADER.pack(*header)[_CHECKED_FROM:] + body)
        return bytes(_HEADER.pack(*header._replace(crc=crc))) + body


def sanitise(fetched: bytes) -> bytes:
    """Rewrite a partition's fetched batches as valid, uncompressed ones, up to a size limit."""
    batches, plain = list(_split(fetched)), bytearray()
    for batch, following in zip(batches, [*batches[1:], None], strict=False):
        if len(batch) < _HEADER.size or (header := _Header(*_HEADER.unpack_from(batch))).magic < 2:
            plain += batch  # The formats from before Kafka 0.11.
        elif (crc := calc_crc32c(batch[_CHECKED_FROM:])) == header.crc:
            plain += _uncompressed(header, batch)
        else:
            if crc in _failed_once:
                if following:  # The header's own count may be what is damaged.
                    delta = _FRAME.unpack_from(following)[0] - header.base_offset - 1
                    header = header._replace(last_offset_delta=delta)
                plain += _unreadable(header, "fails its checksum")
            else:  # It may have been damaged on its way, so have it fetched again.
                _failed_once.append(crc)
            break
        if len(plain) >= _ENOUGH_BYTES:
            break
    return bytes(plain)


def value_of(record: Any) -> bytes:
    """Give a record's value, or raise `RecordError` if it stands for an unreadable batch."""
    if record.value is None and (cause := dict(record.headers).get(UNREADABLE)):
        raise RecordError("invalid", cause[:200].decode(errors="replace"))
    return record.value or b""


def _split(fetched: bytes) -> Iterator[bytes]:
    """Yield the whole batches. A response may end with a part of one."""
    start = 0
    while start + _FRAME.size <= len(fetched):
        end = start + _FRAME.size + max(_FRAME.unpack_from(fetched, start)[1], 0)
        if end > len(fetched):
            return
        yield fetched[start:end]
        start = end


def _uncompressed(header: _Header, batch: bytes) -> bytes:
    if (codec := header.attributes & _CODEC) or not header.records:
        try:
            batch = header.with_body(
                _unpack(codec, batch[_HEADER.size :]) if header.records else b""
            )
        except cramjam.DecompressionError:
            return _unreadable(header, f"does not unpack within {MAX_BATCH_BYTES:,} bytes")
    # A header's name need not be UTF-8, and millions of headers would fill the memory.
    if len(batch) <= _ENOUGH_BYTES and _parses(batch):
        return batch
    try:
        batch = header.with_body(_without_headers(batch[_HEADER.size :]))
    except _PARSE_ERRORS:
        return _unreadable(header, "is malformed")
    return batch if _parses(batch) else _unreadable(header, "is malformed")


def _unpack(codec: int, packed: bytes) -> bytes:
    with mmap.mmap(-1, MAX_BATCH_BYTES) as room:  # It takes memory only where it is written.
        if codec == DefaultRecordBase.CODEC_SNAPPY:
            size = 0
            for block in _snappy_blocks(packed):
                size += cramjam.snappy.decompress_raw_into(block, memoryview(room)[size:])
        elif library := {1: cramjam.gzip, 3: cramjam.lz4, 4: cramjam.zstd}.get(codec):
            size = library.decompress_into(packed, room)
        else:
            raise cramjam.DecompressionError
        return room[:size]


def _snappy_blocks(packed: bytes) -> Iterator[bytes]:
    """Split snappy data into blocks. Java clients frame them after a header; C clients do not."""
    if not packed.startswith(_XERIAL):
        yield packed
        return
    end = 16
    while (start := end + 4) < len(packed):
        end = start + int.from_bytes(packed[end:start])
        yield packed[start:end]


def _parses(batch: bytes) -> bool:
    try:
        deque(DefaultRecordBatch(batch), maxlen=0)
    except _PARSE_ERRORS:
        return False
    return True


def _without_headers(body: bytes) -> bytes:
    """Strip each record's headers, which follow its length, flags, time, offset, key and value."""
    kept, end = bytearray(), 0
    while end < len(body):
        length, start = decode_varint(body, end)
        at, end = start + 1, start + max(length, 0)
        for has_bytes in False, False, True, True:
            if not at < end <= len(body):
                raise CorruptRecordException
            size, at = decode_varint(body, at)
            at += max(size, 0) if has_bytes else 0
        encode_varint(at - start + 1, kept.append)
        kept += body[start:at] + b"\0"
    return bytes(kept)


def _unreadable(header: _Header, fault: str) -> bytes:
    """Make a placeholder for a batch: one record at its last offset, which no reader has passed."""
    delta = max(header.last_offset_delta, 0)
    cause = f"the batch of offsets {header.base_offset} to {header.base_offset + delta} {fault}"
    builder = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, batch_size=1000)
    builder.append(delta, None, None, None, [(UNREADABLE, cause.encode())])
    attributes = header.attributes & ~_CONTROL
    header = header._replace(magic=2, attributes=attributes, last_offset_delta=delta, records=1)
    return header.with_body(bytes(builder.build()[_HEADER.size :]))
