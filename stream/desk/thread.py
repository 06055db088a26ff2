"""One conversation as the desk shows it: its tree in reading order, and its timeline."""

from collections import defaultdict
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from math import floor
from sqlite3 import Connection

from rumourwatch.inference.assessments import Stance
from rumourwatch.inference.posts import Post
from rumourwatch.stream.desk.posts import MOMENTS
from rumourwatch.stream.monitor.timeline import Moment

PAGE = 200
_MOST_POINTS = 60


@dataclass
class Node:
    """A post of the tree, with its depth and the page that shows it."""

    number: int
    deleted: bool
    depth: int = 0
    page: int = 1
    stance: Stance | None = None
    moved: float = 0
    """How far its arrival moved the uncertainty."""
    post: Post | None = None
    """Read only for the page on show."""


@dataclass
class Point:
    """A point of the uncertainty chart, and the post that led to it."""

    step: int
    moment: Moment
    node: Node
    moved: float


@dataclass
class Thread:
    """A page of the tree, and the timeline of all of it."""

    nodes: list[Node]
    posts: int
    """Not counting the deleted."""
    pages: int
    points: list[Point]
    """If there are many: the first, the last, and those that moved most."""
    steps: int

    @property
    def scale(self) -> tuple[float, float]:
        """The tenths between which the timeline lies."""
        tenths = [10 * point.moment.variation_ratio for point in self.points] or [0]
        return floor(min(tenths)) / 10, (floor(max(tenths)) + 1) / 10


def read_thread(db: Connection, conversation_id: str, source: int, page: int) -> Thread:
    """Read a conversation, given the number of its source's row."""
    rows = db.execute(
        """SELECT number, id, parent_id, deleted, moments FROM posts
           WHERE conversation_id = ? ORDER BY number != ?, created_at, number""",
        (conversation_id, source),
    ).fetchall()
    nodes = {row["id"]: Node(row["number"], bool(row["deleted"])) for row in rows}
    ordered = _in_reading_order(nodes, {row["id"]: row["parent_id"] for row in rows})
    for place, node in enumerate(ordered):
        node.page = 1 + place // PAGE
    shown = ordered[(page - 1) * PAGE : page * PAGE]
    for node in shown:
        [record] = db.execute(
            "SELECT record FROM posts WHERE number = ?", (node.number,)
        ).fetchone()
        node.post = Post.model_validate_json(record) if record else None
    moments = [moment for row in rows for moment in MOMENTS.validate_json(row["moments"])]
    points = _points(sorted(moments, key=lambda moment: moment.revision), nodes)
    telling = nlargest(_MOST_POINTS - 2, points[1:-1], key=lambda point: abs(point.moved))
    kept = {point.step: point for point in (*points[:1], *telling, *points[-1:])}
    pages = ordered[-1].page if ordered else 1
    posts = sum(not node.deleted for node in ordered)
    return Thread(shown, posts, pages, [kept[step] for step in sorted(kept)], len(points))


def _in_reading_order(nodes: dict[str, Node], parents: dict[str, str | None]) -> list[Node]:
    """Go depth first. Posts whose parent is missing, or that form a cycle, go under the source."""
    children, source = defaultdict(list), next(iter(nodes), None)
    for id, parent in parents.items():
        if id != source:
            children[parent if parent in nodes else source].append(id)
    ordered: dict[str, Node] = {}
    for start in nodes:
        stack = [(start, int(start != source))]
        while stack:
            id, depth = stack.pop()
            if id not in ordered:
                ordered[id], nodes[id].depth = nodes[id], depth
                stack += ((child, depth + 1) for child in reversed(children[id]))
    return list(ordered.values())


def _points(moments: list[Moment], nodes: dict[str, Node]) -> list[Point]:
    points = []
    for step, (before, moment) in enumerate(pairwise(moments[:1] + moments)):
        node, moved = nodes[moment.post_id], moment.variation_ratio - before.variation_ratio
        node.stance, node.moved = moment.stance, node.moved or moved
        points.append(Point(step, moment, node, moved))
    return points
