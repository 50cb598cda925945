"""local.replies, the pull's for_you, and on_news."""

import json

import pytest

from harness import ADA, BO, CY, ids, program
from harness.names import Registrar
from harness.posting import adopt, queue
from harness.private import message, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized


def replies(leaf):
    with Reader.spawn(leaf) as reader:
        return {row["Message-ID"] for row in reader.overview("local.replies").values()}


def test_replies_are_gathered_and_cross_referenced(peer, leaf, group):
    own, other = ADA.post(group), BO.post(group)
    answer = BO.reply(own)
    deeper = CY.reply(answer)
    peer.add(own, other, answer, deeper, ADA.reply(answer), CY.reply(other), BO.react(own))
    assert adopt(leaf, ADA).pull().json["for_you"] == {"replies": 2, "mail": 0}
    assert replies(leaf) == ids(answer, deeper)
    with Reader.spawn(leaf) as reader:
        xref = f"unseen {group.newsgroup}:4 local.replies:1"
        assert reader.overview("local.replies")[1]["Xref"] == f"Xref: {xref}"
        assert reader.article(1)["Newsgroups"] == group.newsgroup
        assert reader.overview(group)[4]["Xref"] == f"Xref: {xref}"
        assert reader.article(4)["Xref"] == xref
        text = f"Newsgroups: {group.group}\nSubject: Re: Hej\nReferences: {answer.id}\n\nTak.\n"
        assert reader.post("From: ada@example.invalid\n" + text).code == 240
    assert [draft["group"] for draft in queue(leaf)] == [group.group]
    assert leaf.pull().json["for_you"]["replies"] == 0


def test_the_summary_counts_replies_and_mail(peer, leaf, group):
    own = ADA.post(group)
    peer.add(own, BO.reply(own), message(BO, ADA), message(CY, ADA))
    start(leaf, ADA)
    said = leaf.run("unseen-pull").out
    assert "For you: 1 article in local.replies, 2 messages in local.mail" in said
    assert leaf.run("unseen-pull").out == ""
    peer.add(message(BO, ADA, "Again"))
    assert leaf.pull().json["for_you"] == {"replies": 0, "mail": 1}


def test_what_counts_as_a_mention(peer, leaf, group):
    registrar = Registrar(CY)
    tag = ADA.fingerprint[:4]
    yes = ["Ask @ada.", "(@ADA)", f"As Ada~{tag} said", f"{ADA.fingerprint}@unseenet.invalid"]
    yes.append(f"Ask {ADA.fingerprint.upper()}.")
    no = ["Ada", "@adam", "bo@ada", "@ada.example", "> Ask @ada", f"See {group.group}", f"~{tag}x"]
    mentions = [BO.post(group, body=text + "\n") for text in yes] + [BO.post(group, "To @ada")]
    peer.add(*mentions, *(BO.post(group, body=text + "\n") for text in no))
    peer.add(ADA.post(group, "I am @ada"), registrar.manifest)
    peer.add(registrar.publish(registrar.certify("ada", ADA)))
    leaf.configure(peer, names_group=registrar.group)
    assert adopt(leaf, ADA).pull().json["for_you"]["replies"] == len(mentions)
    assert replies(leaf) == ids(*mentions)


def test_a_key_that_comes_later_finds_its_earlier_replies(peer, leaf, group):
    own = ADA.post(group)
    answer = BO.reply(own)
    peer.add(own, answer)
    assert leaf.pull().json["for_you"]["replies"] == 0
    with Reader.spawn(leaf) as reader:
        assert "local.replies" not in reader.groups()
    assert adopt(leaf, ADA).pull().json["for_you"]["replies"] == 1
    assert replies(leaf) == ids(answer)


def test_the_list_follows_edits_cancels_and_ignoring(peer, leaf, group):
    own = ADA.post(group)
    edited, cancelled = BO.reply(own), BO.reply(own)
    peer.add(own, edited, cancelled)
    adopt(leaf, ADA).pull()
    leaf.ctl("ignore", CY.fingerprint)
    edit, noise, to_old = BO.edit(edited), CY.reply(own), BO.reply(own)
    peer.add(edit, BO.cancel(cancelled), noise, ADA.edit(own), to_old)
    assert leaf.pull().json["for_you"]["replies"] == 2
    assert replies(leaf) == ids(edit, to_old)
    leaf.ctl("unignore", CY.fingerprint)
    assert replies(leaf) == ids(edit, to_old, noise)
    leaf.ctl("check")


def test_an_import_and_a_single_article_are_reviewed_too(peer, leaf, group, make_leaf):
    own = ADA.post(group)
    answer = BO.reply(own)
    peer.add(own)
    adopt(leaf, ADA).pull()
    peer.add(answer, listed=False)
    assert leaf.pull("--article", answer.id).json["for_you"]["replies"] == 1
    other = adopt(make_leaf(), ADA)
    other.ctl("import", "-", input=leaf.ctl("export").raw)
    assert replies(other) == ids(answer)


def test_on_news_gets_the_summary_and_only_after_news(peer, leaf, group):
    own = ADA.post(group, "$(touch subject)")
    peer.add(own, BO.reply(own))
    told = leaf.home / "told"
    leaf.configure(peer, on_news='cat > told; env > env; echo "said $#"; unseen-pull -q')
    leaf.env["PATH"] = f"{program('unseen-pull').parent}:{leaf.env['PATH']}"
    adopt(leaf, ADA).pull("--dry-run")
    assert not told.exists()
    result = leaf.pull()
    assert json.loads(told.read_text()) == result.json
    assert result.json["for_you"]["replies"] == 1
    assert result.err == "said 0\n"
    assert "subject" not in (leaf.home / "env").read_text()
    assert not (leaf.home / "subject").exists()
    told.unlink()
    leaf.pull()
    assert not told.exists()


def test_on_news_runs_for_mail_and_its_failure_is_not_the_pulls(peer, leaf, group):
    leaf.configure(peer, on_news="exit 3")
    start(leaf, ADA)
    assert "on_news exited with status 3" in leaf.pull().err
    assert leaf.pull().err == ""
    peer.add(message(BO, ADA))
    assert "on_news exited" in leaf.run("unseen-pull", "-q").err
