"""Fixtures over tests/harness.  What they start is stopped when the test ends."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

pytest.register_assert_rewrite("harness")

from harness import ADA, BO, CY, DAY, Article, Leaf, Node, Peer, Socks, now  # noqa: E402


@pytest.fixture
def stack() -> Iterator[ExitStack]:
    """For any other server: `link = stack.enter_context(Link(peer.port, round_trip=0.5))`."""
    with ExitStack() as exits:
        yield exits


@pytest.fixture
def make_leaf(stack: ExitStack, tmp_path: Path) -> Callable[..., Leaf]:
    """Takes the peers and settings of Leaf.configure."""
    numbers = itertools.count(1)

    def make(*peers: Any, **settings: Any) -> Leaf:
        leaf = stack.enter_context(Leaf(tmp_path / f"leaf{next(numbers)}"))
        leaf.configure(*peers, **settings)
        return leaf

    return make


@pytest.fixture
def make_node(stack: ExitStack, tmp_path: Path) -> Callable[..., Node]:
    """Takes the options of Node, and starts it."""
    numbers = itertools.count(1)
    return lambda **options: stack.enter_context(Node(tmp_path / f"node{next(numbers)}", **options))


@pytest.fixture
def make_peer(stack: ExitStack) -> Callable[..., Peer]:
    return lambda *articles: stack.enter_context(Peer(*articles))


@pytest.fixture
def node(make_node: Callable[..., Node]) -> Node:
    return make_node()


@pytest.fixture
def peer(make_peer: Callable[..., Peer]) -> Peer:
    return make_peer()


@pytest.fixture
def leaf(make_leaf: Callable[..., Leaf], peer: Peer) -> Leaf:
    """A leaf whose one peer is the `peer` fixture.  `leaf.configure(node)` changes that."""
    return make_leaf(peer)


@pytest.fixture
def socks(stack: ExitStack) -> Socks:
    return stack.enter_context(Socks())


@pytest.fixture
def group(peer: Peer) -> Article:
    """The manifest of an open group of Ada's.  The peer has it, and the three authors' chains."""
    long_ago = now() - 80 * DAY
    manifest = ADA.manifest("dk.snak", reactions="any", date=long_ago)
    peer.add(*(author.ripe(date=long_ago) for author in (ADA, BO, CY)), manifest, arrived=long_ago)
    return manifest
