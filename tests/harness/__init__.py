"""What the end-to-end tests, the benchmarks and the demo are built from.  All of it is loopback.

def test_a_post_arrives(peer, leaf):
    group = ADA.manifest("dk.snak")
    post = ADA.post(group, "Hej")
    peer.add(ADA.ripe(), group, post)
    assert leaf.pull().peer["stored"] == 2
    assert leaf.raw(post) == post.raw
"""

from .articles import RIPENED, Article, Author, dotted, ids
from .clock import DAY, HOUR, MINUTE, WEEK, now
from .leaf import Leaf, Result
from .link import Link
from .node import Node
from .paths import BUILD, SOURCE, VECTORS, program
from .peer import Peer, Session
from .server import Port, Server
from .socks import Socks, onion

ADA, BO, CY = RIPENED

__all__ = [
    "ADA", "BO", "BUILD", "CY", "DAY", "HOUR", "MINUTE", "SOURCE", "VECTORS", "WEEK",
    "Article", "Author", "Leaf", "Link", "Node", "Peer", "Port", "Result", "Server", "Session",
    "Socks", "dotted", "ids", "now", "onion", "program",
]  # fmt: skip
