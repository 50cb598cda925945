"""A draft stays of its kind, and no failure to read what we hold refuses or loses one."""

import json
import shutil

import pytest

from harness import ADA, BO, Article
from harness.faults import sampled_steps
from harness.posting import adopt, post, queue, source, text_of
from harness.reader import Reader

GROUP = BO.manifest("dk.snak", reactions="any")
OWN = ADA.post(GROUP, "Mit")


@pytest.fixture
def ada(leaf, peer):
    peer.add(BO.ripe(), ADA.ripe(), GROUP, OWN)
    leaf.configure(peer, name="Ada")
    adopt(leaf, ADA).pull()
    return leaf


def rewrite_drafts(leaf, change):
    for path in (leaf.state / "outbox" / "new").iterdir():
        path.write_text(json.dumps(change(json.loads(path.read_text()))))


def posted(peer):
    return [Article.parse(raw) for raw in peer.posted]


@pytest.mark.parametrize("kind", ["", "from the future"])
def test_a_pin_of_an_unknown_kind_waits_and_is_no_cancel(ada, peer, kind):
    post(ada, GROUP, Control=f"cancel {OWN.id}")
    rewrite_drafts(ada, lambda d: d | {"kind": kind, "text": d["text"].replace("cancel", "pin")})
    assert "newer version" in ada.push(status=75).err
    assert (peer.posted, queue(ada)[0]["state"]) == ([], "waiting")


def test_drafts_without_a_kind_are_known_by_their_text(ada, peer):
    for text in "To.\n", "Tre.\n":
        post(ada, GROUP, text, Supersedes=OWN.id)
    post(ada, GROUP, Control=f"cancel {OWN.id}")
    rewrite_drafts(ada, lambda draft: {key: draft[key] for key in draft if key != "kind"})
    ada.push()
    second, third, cancel = posted(peer)
    assert third.header("Supersedes") == f"{second.id} {OWN.id}"
    assert cancel.header("Control") == f"cancel {third.id}"


def test_what_is_served_comes_back_unchanged_in_an_edit_and_keeps_its_thread(ada, peer):
    text = "2\\*3 &amp; :tada: " + "blå " * 700 + "\n\n| a | b |\n|-|-|\n=3D \n"
    post(ada, GROUP, text, Content_Type="text/markdown", References=OWN.id)
    ada.push()
    for version in 1, 2:
        with Reader.spawn(ada) as reader:
            served = reader.article(posted(peer)[-1])
            served["Supersedes"] = served["Message-ID"]
            served.set_payload(served.get_payload() + "PS.\r\n")
            assert reader.post(served.as_bytes()).code == 240
        ada.push()
        edit = posted(peer)[-1]
        assert (text_of(edit), edit.header("Subject")) == (text + "PS.\n" * version, "Hej")
        assert edit.header("References") == OWN.id
    with Reader.spawn(ada) as reader:
        thread = f"{reader.article(edit)['References']} {edit.id}"
        assert reader.post(source(GROUP, References=thread)).code == 240
    ada.push()
    assert posted(peer)[-1].header("References") == f"{OWN.id} {edit.id}"


@pytest.mark.slow
@pytest.mark.parametrize("call", ["openat", "read", "pread64"])
def test_a_failure_of_each_read_costs_no_draft(ada, peer, call):
    post(ada, GROUP, "Rettet.\n", Supersedes=OWN.id)
    saved, trace = ada.home / "saved", ada.home / "trace"
    shutil.copytree(ada.state, saved, ignore=shutil.ignore_patterns("reserve"))
    (draft,) = (ada.state / "outbox" / "new").iterdir()
    files = [*ada.state.rglob("*"), ada.state / "outbox" / "waiting" / draft.name]
    for number in sampled_steps():
        shutil.rmtree(ada.state)
        shutil.copytree(saved, ada.state)
        peer.remove(*posted(peer)[:1])
        peer.posted.clear()
        fault = ["-e", f"trace={call}", "-e", f"inject={call}:error=EIO:when={number}"]
        under = ["strace", "-o", trace, *fault, *(f"-P{path}" for path in files)]
        status = ada.run("unseen-push", under=under, status=None).status
        if "INJECTED" not in trace.read_text():
            assert (status, number > 3) == (0, True)
            break
        assert status in (0, 74, 75), trace.read_text()
        ada.push()
        assert queue(ada) == []
        assert {(a.header("Supersedes"), text_of(a)) for a in posted(peer)} == {
            (OWN.id, "Rettet.\n")
        }
        assert len({article.id for article in posted(peer)}) == 1
