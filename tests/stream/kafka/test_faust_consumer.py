"""Runs of records: none is left out, and none is large."""

from aiokafka import ConsumerRecord
from faust.types import TP

from rumourwatch.inference.records import MAX_RECORD_BYTES
from rumourwatch.stream.kafka.faust_consumer import GROUP_SIZE, RecordGroups
from rumourwatch.stream.runners.worker.routing import FORWARDED


def test_runs_keep_each_partitions_order_and_take_turns():
    fetched = {
        TP("posts", n): [
            ConsumerRecord("posts", n, offset, 0, 0, None, b"", None, 0, 0, ())
            for offset in range(size)
        ]
        for n, size in enumerate([2 * GROUP_SIZE + 1, 3])
    }
    runs = list(RecordGroups().iterate(fetched))
    assert [place.partition for place, _ in runs] == [0, 1, 0, 0]
    assert all(run.offset == run.value[-1].offset for _, run in runs)
    for place, records in fetched.items():
        assert [r for own, run in runs if own == place for r in run.value] == records


def test_runs_are_bounded_in_bytes_whatever_the_records():
    size, headers = 10 * MAX_RECORD_BYTES, [("trace", b"1")] * 1000 + [FORWARDED]
    records = [
        ConsumerRecord("posts", 0, n, 0, 0, b"k" * size, b"v" * size, None, size, size, headers)
        for n in range(3)
    ]
    runs = [run.value for _, run in RecordGroups().iterate({TP("posts", 0): records})]
    kept = [(r.key, len(r.value), r.headers) for [r] in runs]
    assert kept == [(None, MAX_RECORD_BYTES + 1, [FORWARDED])] * 3
