"""A leaf whose user runs a group, and what a node holds of it."""

import json
from typing import Any

from .articles import Article
from .leaf import Leaf, Result, Word
from .node import Node


def manage(leaf: Leaf, *words: Word, status: int = 0) -> Result:
    return leaf.ctl("manage", *words, status=status)


def do(leaf: Leaf, *words: Word) -> str:
    """Queues an action and pushes it.  Returns what the action printed: of "new", the Group ID."""
    printed = manage(leaf, *words).out.strip()
    leaf.push()
    return printed


def controls(node: Node, group: str, verb: str) -> list[Article]:
    return [each for each in node.articles(group) if each.header("Control").split()[:1] == [verb]]


def manifest_at(node: Node, group: str) -> dict[str, Any]:
    """The fields of the manifest that the node goes by."""
    with node.store() as store:
        return dict(store.manifest(group).raw)


def body_of(control: Article) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(control.parsed().body)
    return fields
