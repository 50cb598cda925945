"""A peer cannot tell a user who ignores, names and searches from one who does not."""

import re

from harness import ADA, BO, CY, Article, now
from harness.files import ANY_FILES, headers_for, noise
from harness.private import message, start
from harness.reader import Reader


def test_the_recordings_are_the_same(peer, group, make_leaf):
    pictures, file = ADA.manifest("dk.filer", attachments=ANY_FILES), noise(2000)
    root, question = CY.post(group), BO.post(group, body="Hvem der?\n")
    peer.add(pictures, root, question, ADA.manifest("inbox", "inbox"))
    peer.add_blobs(file.octets)
    peer.clock = now()
    plain, choosy = (make_leaf(peer, files="*") for _ in range(2))
    for leaf in (plain, choosy):
        leaf.clock = peer.clock
        start(leaf, ADA)
        leaf.pull()

    peer.behave()
    for command in [
        ("ignore", CY.key),
        ("ignore", root.id),
        ("contact", "add", BO.key, "Storebror"),
        ("search", "--private", "--from", "Storebror", "hvem"),
        ("whois", "Storebror"),
        ("maildir", "Mail"),
    ]:
        choosy.ctl(*command)
    assert set(peer.commands) <= {"QUIT"}

    ignored = [BO.reply(root), CY.post(pictures, headers=headers_for(file)), message(CY, ADA)]
    peer.add(*ignored, BO.post(group))

    def recording(leaf):
        peer.behave()
        peer.posted.clear()
        leaf.pull()
        with Reader.spawn(leaf) as reader:
            name = reader.article(question)["From"].addresses[0].display_name
            head = f"From: me@example.invalid\nNewsgroups: {group.group}\nSubject: Re: Hej\n"
            body = f"{name} wrote:\n> Hvem der?\n\nMig.\n"
            assert reader.post(f"{head}References: {question.id}\n\n{body}").code == 240
        leaf.push()
        peer.remove(*(each for each in map(Article.parse, peer.posted)))
        # The stamp is found by chance.
        posted = [re.sub(rb"Proof-Of-Work: .*\n", b"", raw) for raw in peer.posted]
        # A QUIT is not waited for, so it may be heard late.
        commands = [each for each in peer.commands if each != "QUIT"]
        return name, (commands, list(peer.manifests_asked), posted)

    (claimed, first), (chosen, second) = recording(plain), recording(choosy)
    assert "Storebror" in chosen
    assert "Storebror" not in claimed
    assert first == second
    assert set(peer.asked("ARTICLE")) >= {each.id for each in ignored}
    assert peer.asked("BLOB") == [file.id]
    assert b"Mig." in second[2][-1]
