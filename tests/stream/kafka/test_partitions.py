"""Turns between two owners of a partition, which real workers take only by rare timing."""

import asyncio
from types import SimpleNamespace

from aiokafka import AIOKafkaProducer

from rumourwatch.stream.kafka.partitions import Partitions
from tests.cluster import finals
from tests.invented import post


def test_a_woken_worker_that_wrote_last_still_takes_up_its_successors_state(cluster, model):
    number = cluster.topics.partition_of("1")
    records = [
        SimpleNamespace(
            partition=number,
            offset=n,
            value=post(n + 1, n or None).to_json(),
            headers=[],
            timestamp_type=0,
        )
        for n in range(4)
    ]

    async def take_turns():
        async with AIOKafkaProducer(bootstrap_servers=cluster.broker) as kafka:
            producer = SimpleNamespace(
                send=lambda topic, key, value, n, *_: kafka.send(topic, value, key, n)
            )
            frozen, successor = (
                Partitions(producer, cluster.topics, model, cluster.settings) for _ in "ab"
            )
            await frozen.handle(records[:1])
            await successor.handle(records[1:3])
            await frozen.handle(records[1:2])
            frozen.reassign([number])
            await frozen.handle(records[3:])

    asyncio.run(take_turns())
    assert finals(cluster.messages(cluster.topics.assessments))["1"]["posts"] == 4
