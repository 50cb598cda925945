"""A large outbox is not listed for each new draft, and behaves as a small one does."""

import pytest

from harness import ADA, BO
from harness.posting import adopt, queue, source
from harness.reader import Reader

GROUP = BO.manifest("dk.snak")


@pytest.fixture
def add(leaf, peer, stack):
    """Queues a text and gives its number, in an outbox that has 120 drafts."""
    peer.add(BO.ripe(), ADA.ripe(), GROUP)
    leaf.configure(peer, name="Ada")
    adopt(leaf, ADA).pull()
    reader = stack.enter_context(Reader.spawn(leaf))

    def add(text, **headers):
        return int(reader.post(source(GROUP, f"{text}\n", **headers)).text.split()[-1])

    assert add(1) == 1
    (path,) = (leaf.state / "outbox" / "new").iterdir()
    for number in range(2, 121):
        path.with_name(f"{number}-{number}").hardlink_to(path)
    return add


def test_a_repeat_is_known_and_numbers_go_on(leaf, add):
    assert [add(text) for text in ("a", "b", "a", 1, "c", "b")] == [121, 122, 121, 1, 123, 122]
    assert (leaf.state / "outbox" / ".summary").exists()
    assert [add(text, Subject="") for text in ("ja", "nej", "nej", "ja")] == [124, 125, 125, 126]
    leaf.ctl("queue", "drop", 121)
    assert (add("a"), len(queue(leaf))) == (127, 126)


@pytest.mark.parametrize("damage", [lambda octets: octets[:200], lambda octets: bytes(len(octets))])
def test_a_damaged_summary_is_not_believed(leaf, add, damage):
    assert add("a") == 121
    summary = leaf.state / "outbox" / ".summary"
    summary.write_bytes(damage(summary.read_bytes()))
    assert (add("a"), add("b"), add("b")) == (121, 122, 122)
