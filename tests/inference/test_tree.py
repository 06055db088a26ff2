from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from rumourwatch.inference.tree import Tree
from rumourwatch.training.network.reference import branches_of
from tests.invented import post, tangles


def paths(branches):
    return sorted("-".join(p.id for p in branch.posts()) for branch in branches)


def test_a_reply_hangs_under_the_source_until_its_parent_comes():
    tree = Tree(post(1), 10, [post(3, 2)])
    assert paths(tree.whole().leaves) == ["1-3"]
    tree.add(post(2, 1))
    assert paths(tree.whole().leaves) == ["1-2-3"]


def test_a_reply_to_a_leaf_changes_two_branches():
    tree = Tree(post(1), 10, [post(n, 1) for n in range(2, 100)])
    changes = tree.add(post(100, 2)).leaves
    assert {branch.post.id: change for branch, change in changes.items()} == {"2": -1, "100": 1}


def test_posts_below_the_depth_limit_change_nothing():
    tree = Tree(post(1), 3, [post(2, 1), post(3, 2)])
    changes = tree.add(post(4, 3))
    assert changes.leaves == changes.visible == {}


def test_a_cycle_falls_out_of_sight():
    assert paths(Tree(post(1), 10, [post(2, 3), post(3, 2), post(4, 1)]).whole().leaves) == ["1-4"]


@given(tangles(), st.integers(2, 6), st.randoms())
def test_the_changes_add_up_to_the_branches_of_the_posts_so_far(posts, max_depth, rng):
    source, *replies = posts
    rng.shuffle(replies)
    tree, seen = Tree(source, max_depth), [source]
    leaves = Counter(tree.whole().leaves)
    visible = Counter(tree.whole().visible)
    for reply in replies:
        changes = tree.add(reply)
        leaves.update(changes.leaves)
        visible.update(changes.visible)
        assert visible == Counter(tree.branches())
        seen.append(reply)
        expected = ["-".join(seen[i].id for i in b) for b in branches_of(seen, max_depth)]
        assert set(leaves.values()) <= {0, 1}
        assert paths(+leaves) == sorted(expected)
