"""unseen-ctl manage: making and changing groups, bans, pins and removal, at the real node."""

import json

import pytest
from unseenet.client.session import SessionError

from harness import ADA, BO, CY, DAY, Author, now
from harness.councils import transfer
from harness.managing import controls, do, manage, manifest_at
from harness.official import Official
from harness.posting import Gate, adopt, post, queue, refuse
from harness.private import start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized

SNAK = f"dk.snak@{ADA.fingerprint}"


@pytest.fixture
def ada(make_leaf, node):
    return adopt(make_leaf(node, name="Ada"), ADA)


@pytest.fixture
def snak(ada):
    return do(ada, "new", "dk.snak")


@pytest.fixture
def bo(node, tmp_path, stack):
    return stack.enter_context(Official(tmp_path / "bo", BO, node))


@pytest.fixture
def offline(leaf):
    """Ada, with her group waiting in the outbox."""
    manage(adopt(leaf, ADA), "new", "dk.snak")
    return leaf


def subjects(leaf, group):
    with Reader.spawn(leaf) as reader:
        return [row["Subject"] for row in reader.overview(group).values()]


def test_a_group_that_was_handed_to_the_user_can_be_changed(leaf, peer):
    founded = BO.manifest("dk.arv")
    body = json.loads(founded.parsed().body)
    body |= {"owner": ADA.key, "chain": [transfer(founded, BO, ADA)], "serial": 2}
    peer.add(BO.ripe(), ADA.ripe(), ADA.control(founded, "manifest", body))
    adopt(leaf, ADA).pull()
    do(leaf, "set", "dk.arv", "title=Min nu")
    assert [entry["title"] for entry in leaf.ctl("groups", "--json", "dk.*").json] == ["Min nu"]


@pytest.mark.sanitized_only
def test_the_official_client_reads_and_posts_in_each_type(ada, node, bo):
    start(ada, ADA)
    for name, fields, type, view in (
        ("dk.snak", [], "open", None),
        ("dk.styret", ["type=moderated", f"moderators={BO.fingerprint}"], "moderated", None),
        ("dk.nyt", ["type=channel", "comments=open"], "channel", None),
        ("dk.chat", ["type=chat"], "open", "chat"),
        ("feed", [], "channel", "feed"),
        ("klub", ["type=closed"], "closed", None),
    ):
        group = do(ada, "new", name, "title=Blåbær", *fields)
        assert group == f"{name}@{ADA.fingerprint}"
        if type == "closed":
            do(ada, "invite", name, BO.fingerprint)
        post(ada, group, "Velkommen.\n")
        ada.push()
        (first,) = bo.read(group)
        seen = bo.session.manifest_data(group)
        assert (seen["type"], seen.get("view"), seen["title"]) == (type, view, "Blåbær")
        assert first.body.strip() == "Velkommen."
        answer = bo.post(group, "Re: Hej", "Tak.\n", references=[first.message_id])
        ada.pull()
        assert "Tak." in ada.ctl("show", answer).out


def test_a_new_group_has_the_official_clients_fields(ada, node, snak):
    assert manifest_at(node, snak) == {
        **{"v": 1, "name": "dk.snak", "type": "open", "owner": ADA.key, "serial": 1},
        **{"min_pow": 0, "retention_days": 90},
    }
    assert manage(ada, "new", "dk.to", "--json").json["group"] == f"dk.to@{ADA.fingerprint}"


def test_a_new_group_is_stored_whatever_keep_says(make_leaf, node):
    ada = adopt(make_leaf(node, keep="comp.*"), ADA)
    post(ada, do(ada, "new", "dk.snak"))
    ada.push()
    assert "Hej" in subjects(ada, SNAK)


def test_a_banned_key_is_refused_until_the_ban_is_lifted(ada, node, snak, bo):
    bo.read(snak)
    do(ada, "ban", "dk.snak", BO.fingerprint, "for", "støj")  # the key is looked up by the push
    (ban,) = manifest_at(node, snak)["banned"]
    assert (ban["key"], ban["reason"], ban["since"][-5:]) == (BO.key, "for støj", "0:00Z")
    with pytest.raises(SessionError, match="banned"):
        bo.post(snak, "Hej", "Mere.\n")
    assert "is not banned" in manage(ada, "unban", "dk.snak", CY.fingerprint, status=65).err
    do(ada, "unban", "dk.snak", BO.fingerprint)
    assert node.post(BO.post(snak)).startswith("240")


def test_a_fingerprint_that_no_node_knows_is_refused_by_the_push(ada, node, snak):
    manage(ada, "ban", snak, Author.unripe("Dan").fingerprint)
    assert "knows no key" in ada.push(status=65).err
    assert manifest_at(node, snak)["serial"] == 1


def test_a_pinned_post_reaches_a_new_leaf_and_a_cancelled_one_does_not(ada, node, snak, make_leaf):
    rules, spam = BO.post(snak, "Regler"), BO.post(snak, "Spam")
    node.load(BO.ripe(), rules, spam)
    ada.pull()
    assert "not pinned" in manage(ada, "unpin", rules.id, status=65).err
    for verb in ("pin", "unpin", "pin"):  # all under one rounded Date
        manage(ada, verb, rules.id, "Læs dem")
    do(ada, "cancel", spam.id)
    assert len(controls(node, snak, "pin")) == 2
    new = make_leaf(node)
    new.pull()
    assert subjects(new, snak)[1:] == ["[pinned] Regler"]
    assert "Læs dem" in new.ctl("show", rules.id).out
    do(ada, "unpin", rules.id)
    new.pull()
    assert subjects(new, snak)[1:] == ["Regler"]


def test_only_those_who_run_a_group_may_act_in_it(ada, node):
    theirs = BO.manifest("dk.deres")
    article = BO.post(theirs)
    node.load(BO.ripe(), theirs, article)
    ada.pull()
    for words in (
        ("set", "dk.deres", "title=Min"),
        ("ban", "dk.deres", CY.key),
        ("remove", "dk.deres", "--yes"),
        ("pin", article.id),
        ("cancel", article.id),
    ):
        assert "owner" in manage(ada, *words, status=65).err
    assert queue(ada) == []


def test_changes_queued_offline_and_one_made_elsewhere_all_end_up(ada, node, snak):
    manage(ada, "set", "dk.snak", "title=Snak")
    manage(ada, "set", "dk.snak", f"moderators+={BO.key}", "retention_days=30")
    assert "set title" in ada.ctl("queue").out
    elsewhere = {"description": "Udefra", "moderators": [CY.key], "x_new": {"a": [0.1, 2**70]}}
    node.load(ADA.manifest("dk.snak", serial=5, **elsewhere))
    ada.push()
    fields = manifest_at(node, snak)
    assert fields == fields | elsewhere | {
        **{"title": "Snak", "retention_days": 30, "moderators": [CY.key, BO.key], "serial": 7}
    }
    do(ada, "set", "dk.snak", "title=", f"moderators-={CY.fingerprint}")
    fields = manifest_at(node, snak)
    assert ("title" in fields, fields["moderators"]) == (False, [BO.key])


class Overtaking(Gate):
    """Another manifest reaches the node just before the next that is posted."""

    rival = None

    def _is_old(self, raw):
        if self.rival:
            assert self.node.post(self.rival).startswith("240")
        self.rival = None
        return False


def test_a_change_whose_serial_goes_stale_on_the_way_is_made_again(ada, node, snak, stack):
    gate = stack.enter_context(Overtaking(node))
    gate.rival = ADA.manifest("dk.snak", serial=9, description="Udefra")
    ada.configure(gate)
    do(ada, "set", "dk.snak", "title=Snak")
    fields = manifest_at(node, snak)
    assert (fields["title"], fields["description"], fields["serial"]) == ("Snak", "Udefra", 10)


@pytest.mark.slow
def test_each_action_is_sent_once_wherever_the_connection_is_cut(ada, node, snak, stack):
    gate = stack.enter_context(Gate(node))
    ada.configure(gate)

    def cut_and_push_again(*words):
        manage(ada, *words)
        gate.steps, gate.cut_at = 0, step
        was_cut = ada.push(status=None).status != 0
        gate.cut_at = None
        ada.push()
        return was_cut

    step, was_cut = 0, True
    while was_cut:
        step += 1
        name = f"dk.g{step}"
        was_cut = cut_and_push_again("new", name)
        was_cut |= cut_and_push_again("set", name, "title=Snak")
        fields = manifest_at(node, f"{name}@{ADA.fingerprint}")
        assert (fields["serial"], fields["title"]) == (2, "Snak"), step
        was_cut |= cut_and_push_again("remove", name, "--yes")
        assert name not in ada.ctl("groups").out, step
    assert step > 10


def test_what_waits_holds_up_later_actions_in_its_group_alone(leaf, peer):
    peer.add(ADA.ripe())
    for words in (("new", "dk.snak"), ("set", "dk.snak", "title=Snak"), ("new", "dk.andet")):
        manage(adopt(leaf, ADA), *words)
    refuse(peer, "441 rate: too many", times=1)
    drafts = leaf.push(status=75).json["drafts"]
    assert [draft["result"] for draft in drafts] == ["waiting", "waiting", "sent"]
    assert "draft 1" in drafts[1]["reason"]


def test_removal_is_asked_for_twice_and_is_for_good(ada, node, snak):
    assert "cannot be undone" in manage(ada, "remove", "dk.snak", status=64).err
    assert queue(ada) == []
    do(ada, "remove", "dk.snak", "--yes")
    assert "removed" in node.post(ADA.post(snak))
    assert "removed" in manage(ada, "new", "dk.snak", status=65).err
    do(ada, "new", "feed")
    for yes in ((), ("--yes",)):
        assert "bound to your key" in manage(ada, "remove", "feed", *yes, status=65).err


def test_closing_a_thread_needs_a_later_node(ada, node, peer):
    channel = do(ada, "new", "dk.nyt", "type=channel", "comments=open")
    root = ADA.post(channel)
    node.load(root)
    ada.pull()
    assert "not closed" in manage(ada, "reopen", root.id, status=65).err
    manage(ada, "close", root.id)
    assert "needs a node later than 0.5.0" in ada.push(status=65).err

    peer.add(*node.articles())
    ada.configure(peer)
    ada.ctl("queue", "retry", queue(ada)[0]["number"])
    ada.push()
    early, late = BO.reply(root), BO.reply(root)
    peer.add(BO.ripe(), early)
    ada.pull()
    assert early.id in ada.refused()
    do(ada, "reopen", root.id)
    peer.add(late)
    ada.pull()
    assert late.id in ada.held()


def test_the_feed_is_renewed_by_a_push_with_nothing_else_to_send(ada, node):
    soon = (now() + 100 * DAY).strftime("%Y-%m-%dT00:00:00Z")
    feed = ADA.manifest("feed", "channel", view="feed", title="Ada", expires=soon)
    node.load(ADA.ripe(), feed)
    ada.pull()
    assert [ada.push().json["sent"] for _ in range(2)] == [1, 0]
    fields = manifest_at(node, feed.group)
    assert (fields["serial"], fields["title"]) == (2, "Ada")
    assert fields["expires"] > (now() + 700 * DAY).isoformat()


def test_an_owner_can_take_back_postage_that_nobody_can_pay(ada, node, snak):
    do(ada, "set", "dk.snak", "min_pow=60")
    do(ada, "set", "dk.snak", "min_pow=0")
    assert manifest_at(node, snak)["min_pow"] == 0


def test_text_from_a_file_as_notepad_saves_it(ada, node, snak):
    do(ada, "set", "dk.snak", "rules=\ufeffVær sød.\r\nIngen spam.\r\n", 'kinds=["post"]')
    fields = manifest_at(node, snak)
    assert (fields["rules"], fields["kinds"]) == ("Vær sød.\nIngen spam.", ["post"])


def test_bad_input_is_refused_at_once_with_its_cause(offline):
    for words, status, cause in (
        (("frob",), 64, "no action"),
        (("set", "dk.snak"), 64, "FIELD=VALUE"),
        (("set", "dk.snak", "title"), 64, "FIELD=VALUE"),
        (("new", "dk snak"), 65, "name"),
        (("new", "dk.snak"), 65, "already"),
        (("new", "inbox"), 65, "reserved"),
        (("new", "dk.x", "type=secret"), 65, "type is open"),
        (("new", "dk.x", "type=closed"), 78, "private on"),
        (("set", "dk.intet", "title=x"), 65, "dk.intet"),
        (("set", "dk.snak", "type=channel"), 65, "cannot be changed"),
        (("set", "dk.snak", "min_pow=mange"), 65, "whole number"),
        (("set", "dk.snak", "min_ripe=4"), 65, "ripen --level 4"),
        (("set", "dk.snak", "title=" + "x" * 129), 65, "128 characters"),
        (("set", "dk.snak", "title=a\x1b[2J"), 65, "control character"),
        (("set", "dk.snak", "title+=x"), 65, "list"),
        (("set", "dk.snak", "attachments={"), 65, "not JSON"),
        (("set", "dk.snak", "kinds=song"), 65, "manifest"),
        (("set", "dk.snak", "moderators=ukendt"), 65, "ukendt"),
        (("set", "dk.snak", "x_big=" + json.dumps("x" * 70000)), 65, "too large"),
        (("ban", "dk.snak", ADA.fingerprint), 65, "yourself"),
        (("invite", "dk.snak", BO.key), 78, "closed group"),
        (("pin", ADA.post(SNAK).id), 65, "not held"),
    ):
        assert cause in manage(offline, *words, status=status).err, words
    assert len(queue(offline)) == 1


def test_an_unknown_field_is_refused_with_the_nearest_unless_it_is_meant(offline):
    before = queue(offline)
    refusal = manage(offline, "new", "dk.klub", "tpye=closed", status=65).err
    assert ('did you mean "type"?' in refusal, queue(offline)) == (True, before)
    manage(offline, "new", "dk.klub", "type=open", "archive=false", "x_colour=red")
    assert '"title"' in manage(offline, "set", "dk.klub", "titel=", status=65).err
    manage(offline, "set", "dk.klub", "titel=Klub", "--yes")
    assert len(queue(offline)) == len(before) + 2
