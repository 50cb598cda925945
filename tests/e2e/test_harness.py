"""The harness itself: other tests prove nothing if its articles or its counting are wrong."""

from pathlib import Path

from harness import ADA, BO, SOURCE, Leaf, Link, ids, now
from harness.server import connect


def test_the_real_node_takes_every_sort_of_article(node):
    group, closed = ADA.manifest("dk.snak", reactions="any"), ADA.manifest("dk.klub", "closed")
    moderated = ADA.manifest("dk.nyt", "moderated")
    root, mistake = ADA.post(group), BO.post(group)
    pin = ADA.pin(root)
    lasting = [
        *(ADA.ripe(), BO.ripe(), group, closed, moderated),
        *(ADA.key_update(closed, 1, [BO]), BO.closed_post(closed, 1)),
        ADA.approve(BO.post(moderated)),
    ]
    later = [BO.reply(root), BO.react(root), pin, ADA.unpin(pin), BO.cancel(mistake)]
    edit = ADA.edit(root)
    node.load(*lasting, root, mistake, *later)
    assert node.post(edit).startswith("240")
    assert ids(*node.articles()) == ids(*lasting, *later, edit)


def test_the_link_counts_pipelined_requests_once(peer, stack):
    link = stack.enter_context(Link(peer.port, round_trip=0.1))
    with connect(link.port) as connection, connection.makefile("rb") as replies:
        replies.readline()
        for batch in (1, 50, 1):
            connection.sendall(b"DATE\r\n" * batch)
            assert all(replies.readline().startswith(b"111 ") for _ in range(batch))
    assert link.round_trips == 3


def test_a_program_killed_under_a_set_clock_leaves_no_shared_memory(tmp_path):
    with Leaf(tmp_path) as leaf:
        leaf.clock = now()
        service = leaf.start("unseen-serve")
        assert service.stdout.readline().startswith(b"200")
    assert not list(Path("/dev/shm").glob(f"*faketime_*_{service.pid}"))


def test_no_library_of_the_harness_would_hide_a_module():
    """Python imports NAME.so before NAME.py, and a build inside the tree puts them side by side."""
    folder = SOURCE / "tests" / "harness"
    libraries = {path.stem for path in folder.glob("*.c")}
    assert libraries
    assert not libraries & {path.stem for path in folder.glob("*.py")}
