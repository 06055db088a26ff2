"""Asking the broker how far the posts go and how far they are committed, and so if it is there."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError

from rumourwatch.stream.kafka.producer import with_retries
from rumourwatch.stream.kafka.topics import Topics
from rumourwatch.stream.telemetry.server import Health

TICK_SECONDS = 1
_TIMEOUT_SECONDS = 5


class OffsetReader:
    """Faust's consumer would go on asking an absent broker, and hold up its other requests.

    This one subscribes to nothing, and so never joins the group.
    """

    def __init__(self, topics: Topics, options: dict[str, Any]) -> None:
        self._posts = topics.posts
        self._consumer = AIOKafkaConsumer(
            **options, group_id=topics.group, enable_auto_commit=False
        )
        self.is_started = False

    async def watch(self, health: Health, check: Callable[[], Awaitable[str | None]]) -> None:
        """Report each second what a check finds wrong. It takes no turn, so a slow batch shows."""
        try:
            await with_retries(self._consumer.start)
            self.is_started = True
            while True:
                try:
                    async with asyncio.timeout(_TIMEOUT_SECONDS):
                        health.heartbeat(await check())
                except (TimeoutError, KafkaError):
                    health.heartbeat("the broker does not answer")
                await asyncio.sleep(TICK_SECONDS)
        finally:
            await self._consumer.stop()

    async def ends(self, numbers: Iterable[int]) -> dict[TopicPartition, int]:
        """Give the end of each of some partitions. What an open transaction holds back is lag."""
        return dict(await self._consumer.end_offsets([self._place(n) for n in numbers]))

    async def committed(self, numbers: Iterable[int]) -> dict[int, int]:
        """Give the group's offsets, or none if the broker does not answer."""
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                return {n: await self._consumer.committed(self._place(n)) or 0 for n in numbers}
        except (TimeoutError, KafkaError):
            return {}

    def _place(self, number: int) -> TopicPartition:
        return TopicPartition(self._posts, number)
