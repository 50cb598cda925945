"""unseen-push against the real node, and against a scripted one where that must misbehave."""

import json
from contextlib import suppress
from email.utils import parsedate_to_datetime

import pytest
from unseenet.core import crypto, groups
from unseenet.core.article import validate_structure
from unseenet.core.encoding import b64decode

from harness import ADA, BO, CY, DAY, HOUR, MINUTE, WEEK, Article, Author, Port, now, onion
from harness.posting import Gate, adopt, post, queue, refuse, text_of, written_by
from harness.web import Web

pytestmark = pytest.mark.sanitized

GROUP = BO.manifest("dk.snak")
ROOT = BO.post(GROUP)


@pytest.fixture
def node(node):
    node.load(BO.ripe(), GROUP, ROOT)
    return node


@pytest.fixture
def ada(make_leaf, node):
    leaf = adopt(make_leaf(node), ADA)
    leaf.pull()
    return leaf


@pytest.fixture
def scripted(leaf, peer):
    """A leaf with a draft, for a scripted peer that holds its user's chain."""
    peer.add(BO.ripe(), ADA.ripe(), GROUP, ROOT)
    adopt(leaf, ADA).pull()
    post(leaf, GROUP, References=ROOT.id)
    peer.behave()
    return leaf


def offered(peer):
    return [Article.parse(raw) for raw in peer.posted]


def date_of(article):
    return parsedate_to_datetime(article.header("Date"))


def chain_at(node):
    return [json.loads(text_of(each)) for each in node.articles(f"ripe@{ADA.fingerprint}")]


def test_an_empty_outbox_needs_no_key_and_no_peer(leaf, peer):
    result = leaf.run("unseen-push")
    assert (result.out, result.err, peer.commands) == ("", "", [])
    assert not leaf.state.exists()


def test_a_draft_of_yesterday_waits_for_the_peer_and_goes_out_dated_today(ada, node, stack):
    ada.clock = now() - DAY
    post(ada, GROUP)
    ada.configure(stack.enter_context(Port()))
    assert ada.push(status=75).json["waiting"] == 1
    assert "peer1" in queue(ada)[0]["reason"]
    assert not list((ada.state / "outbox" / "new").iterdir())

    ada.clock = None
    ada.configure(node)
    assert ada.push().json["sent"] == 1
    (article,) = written_by(ADA, node)
    assert now() - 11 * MINUTE < date_of(article) <= now()
    assert (queue(ada), ada.raw(article)) == ([], article.raw)


def test_our_own_clock_does_not_date_the_post(ada, node):
    post(ada, GROUP)
    ada.clock = now() + 3 * WEEK
    ada.push()
    assert now() - 11 * MINUTE < date_of(written_by(ADA, node)[0]) <= now()


def test_a_post_that_was_just_cancelled_can_be_posted_again(ada, node, stack):
    gate = stack.enter_context(Gate(node))
    gate.skew = -(now().minute % 10) * MINUTE  # so that the Date stays the same
    ada.configure(gate)
    post(ada, GROUP)
    post(ada, GROUP, Control=f"cancel {ada.push().json['drafts'][0]['id']}")
    ada.push()
    post(ada, GROUP)
    ada.push()
    assert [article.header("Subject") for article in written_by(ADA, node)] == ["", "Hej"]


def test_a_chat_line_may_be_repeated(scripted, peer):
    scripted.push()
    peer.clock = (now() - HOUR).replace(minute=0)
    for status in 0, 0, 0, 0, 75:
        post(scripted, GROUP, "ja\n", Subject="")
        scripted.push(status=status)
    assert len({line.id for line in offered(peer)[1:]}) == 4
    peer.clock += 10 * MINUTE
    assert scripted.push().json["sent"] == 1


def test_a_dry_run_changes_nothing(scripted, peer):
    before = sorted(scripted.state.rglob("*"))
    assert scripted.run("unseen-push", "--dry-run").out == "draft 1 would be sent to peer1\n"
    assert (peer.commands, sorted(scripted.state.rglob("*"))) == ([], before)


def test_the_peer_marked_push_is_the_only_one_to_hear(scripted, peer, make_peer):
    first = make_peer()
    scripted.configure(first, {"address": peer.address, "push": "yes"})
    assert scripted.push().json["peer"] == "peer2"
    assert (first.commands, len(peer.posted)) == ([], 1)


def test_a_peer_with_push_no_never_hears(scripted, peer, make_peer):
    first = make_peer()
    barred = {"address": first.address, "push": "no"}
    scripted.configure(barred)
    assert "push = no" in scripted.push(status=78).err
    scripted.configure(barred, peer)
    assert scripted.push().json["peer"] == "peer2"
    assert (first.commands, len(peer.posted)) == ([], 1)


def test_a_wrong_node_key_or_passphrase_reveals_nothing(scripted, peer):
    scripted.configure({"address": peer.address, "key": CY.key})
    scripted.push(status=77)
    scripted.configure(peer)
    scripted.passphrase_file.write_text("wrong\n")
    scripted.push(status=77)
    assert [command.split()[0] for command in peer.commands] == ["XUN-PEER"]
    assert queue(scripted)[0]["state"] == "waiting"


def test_the_chain_is_published_once_and_the_post_kept_whatever_is_pulled(make_leaf, node):
    leaf = adopt(make_leaf(node, groups="dk.*", keep="dk.*"), ADA)
    leaf.pull()
    for text in "En.\n", "To.\n":
        post(leaf, GROUP, text)
        leaf.push()
    assert [manifest["serial"] for manifest in chain_at(node)] == [1]
    assert {article.id for article in written_by(ADA, node)} < leaf.held()


def test_a_key_without_its_chain_takes_it_from_the_node_and_renews_it(make_leaf, node):
    node.load(ADA.ripe(serial=7, expires=groups.format_expires(now() + WEEK)))
    leaf = adopt(make_leaf(node), ADA.but(chain=None))
    leaf.pull()
    post(leaf, GROUP)
    assert leaf.push().json["sent"] == 1
    renewed = chain_at(node)[-1]
    assert renewed["serial"] == 8
    assert groups.parse_expires(renewed["expires"]) > now() + 729 * DAY
    assert leaf.ctl("key", "show", "--json").json["level"] == 0


def test_an_unripe_key_waits_unless_ripening_is_waived(make_leaf, node):
    lax = BO.manifest("dk.fri", min_ripe="-")
    node.load(lax)
    newcomer = Author.unripe("Dan")
    leaf = adopt(make_leaf(node), newcomer)
    leaf.pull()
    post(leaf, GROUP)
    post(leaf, lax)
    assert "unseen-ctl ripen" in leaf.push(status=75).err
    assert [article.group for article in written_by(newcomer, node)] == [lax.group]


def test_a_node_that_has_lost_the_chain_is_sent_it(scripted, peer):
    refuse(peer, "441 ripening: unknown: post your ripe@ manifest first", times=1)
    scripted.push()
    first, chain, again = offered(peer)
    assert (chain.group, again) == (f"ripe@{ADA.fingerprint}", first)


def test_postage_is_topped_up_under_the_same_id(ada, node):
    post(ada, GROUP)
    node.load(BO.manifest("dk.snak", serial=2, min_pow=12))
    ada.push()
    assert "bits=18;" in written_by(ADA, node)[0].header("Proof-Of-Work")


def test_no_connection_is_open_while_much_postage_is_minted(scripted, peer):
    refuse(peer, "441 postage: need 21 bits", times=1)
    scripted.push()
    verbs = [command.split()[0] for command in peer.commands]
    assert (verbs.count("CAPABILITIES"), verbs.count("POST")) == (2, 2)
    assert len({article.id for article in offered(peer)}) == 1


@pytest.mark.parametrize(
    ("line", "status", "state"),
    [
        ("441 postage: need 64 bits", 65, "refused"),
        ("441 postage: need 1 bits", 65, "refused"),
        ("441 \x1b[2J" + "é" * 5000, 65, "refused"),
        ("441 rate: slow down", 75, "waiting"),
        ("441 date", 75, "waiting"),
        ("400 going down", 75, "waiting"),
        ("211 what", 76, "waiting"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_no_answer_loses_the_draft(scripted, peer, line, status, state):
    refuse(peer, line)
    assert "\x1b" not in scripted.push(status=status).err
    assert [draft["state"] for draft in queue(scripted)] == [state]


def test_a_refused_draft_is_kept_holds_up_no_other_and_can_be_retried(ada, node):
    other = BO.manifest("dk.andet")
    node.load(other)
    ada.pull()
    post(ada, GROUP, "Min tekst.\n")
    post(ada, other)
    node.load(BO.manifest("dk.snak", serial=2, banned=[{"key": ADA.key}]))
    assert [draft["result"] for draft in ada.push(status=65).json["drafts"]] == ["refused", "sent"]
    assert "permission" in queue(ada)[0]["reason"]
    assert "Min tekst." in ada.ctl("queue", "show", 1).out
    assert ada.push().json["drafts"] == []

    node.load(BO.manifest("dk.snak", serial=3))
    ada.ctl("queue", "retry", 1)
    ada.push()
    assert [text_of(article) for article in written_by(ADA, node)] == ["Hej.\n", "Min tekst.\n"]


def test_a_parked_post_is_not_signed_anew_while_the_node_may_take_it(scripted, peer):
    refuse(peer, "441 later: the thread is not on this node yet")
    scripted.push(status=75)
    peer.skew = 50 * MINUTE
    scripted.push(status=75)
    refuse(peer, "441 date", times=2)
    peer.skew = 100 * MINUTE
    assert "signed anew in" in scripted.push(status=75).err
    assert len({article.id for article in offered(peer)}) == 1

    peer.behave()
    refuse(peer, "441 date", times=1)
    peer.skew = 115 * MINUTE
    scripted.push()
    assert date_of(offered(peer)[-1]) > now() + 100 * MINUTE


def test_a_lost_answer_may_have_been_later(scripted, peer):
    def swallow(session):
        session.reply("340 send it")
        session.read_block()
        session.hang_up()

    refuse(peer, "441 later")
    scripted.push(status=75)
    peer.skew = 50 * MINUTE
    peer.on("POST", swallow)
    scripted.push(status=75)
    peer.skew = HOUR + 30 * MINUTE
    refuse(peer, "441 date")
    assert "signed anew in" in scripted.push(status=75).err


def test_what_one_peer_may_have_taken_is_not_signed_anew_for_the_next(scripted, peer, make_peer):
    refuse(peer, "400 going down")
    scripted.push(status=75)
    other = make_peer(ADA.ripe())
    scripted.configure({"name": "other", "address": other.address})
    other.skew = DAY
    refuse(other, "441 date", times=2)
    assert "another peer" in scripted.push(status=75).err
    other.skew = WEEK + DAY
    assert scripted.push().json["sent"] == 1


def test_with_no_peer_configured_a_listed_node_that_answers_is_used(scripted, peer, socks, stack):
    web = stack.enter_context(Web())
    nodes = [{"name": name, "address": onion(name)} for name in ("down", "up")]
    web.pages["/nodes"] = json.dumps({"v": 1, "updated": "2026-01-02", "nodes": nodes}).encode()
    socks.routes |= {"lists.invalid": web.port, onion("up"): peer.port}
    scripted.configure(proxy=socks.url, bootstrap="http://lists.invalid/nodes")
    summary = scripted.push().json
    assert (summary["peer"], summary["sent"]) == ("up", 1)


def test_one_push_at_a_time_and_it_takes_drafts_that_come_meanwhile(scripted, peer):
    others = []

    def meanwhile(session):
        post(scripted, GROUP, "Imens.\n")
        others.append(scripted.push(status=None).status)
        others.append(scripted.ctl("queue", "drop", 1, status=None).status)
        session.answer()

    peer.on("POST", meanwhile, times=1)
    assert (scripted.push().json["sent"], others) == (2, [75, 75])


def test_a_damaged_draft_holds_up_no_other(scripted):
    (path,) = (scripted.state / "outbox" / "new").iterdir()
    path.write_text(path.read_text()[:50])
    post(scripted, GROUP, "Hel.\n")
    result = scripted.push(status=74)
    assert (result.json["sent"], "damaged" in result.err) == (1, True)


def test_streaming_under_our_node_key(make_leaf, make_node):
    leaf = adopt(make_leaf(), ADA)
    node = make_node(trusts=[leaf.ctl("key", "new", "--node", "--json").json["key"]])
    stranger = make_node()
    for each in node, stranger:
        each.load(BO.ripe(), GROUP)
    leaf.configure({"address": stranger.address, "push": "stream"})
    leaf.pull()
    post(leaf, GROUP)
    assert "key show --node" in leaf.push(status=78).err
    leaf.configure({"address": node.address, "push": "stream"})
    leaf.push()
    assert (len(written_by(ADA, node)), written_by(ADA, stranger)) == (1, [])


@pytest.mark.parametrize(("check", "take", "status"), [
    ("238", "239", 0), ("438", None, 0), ("431", None, 75), ("238", "431", 75), ("238", "439", 65),
])  # fmt: skip
def test_the_node_key_is_shown_only_where_post_is_barred(scripted, peer, check, take, status):
    def takethis(session):
        session.read_block()
        session.reply(f"{take} {session.arguments[0]}")

    peer.trusted.add(scripted.ctl("key", "new", "--node", "--json").json["key"])
    peer.on("POST", "440 posting not permitted")
    peer.on("MODE", "203 streaming")
    peer.on("CHECK", check)
    peer.on("TAKETHIS", takethis)
    scripted.push(status=status)
    verbs = [command.split()[0] for command in peer.commands]
    assert verbs.index("POST") < verbs.index("XUN-PEER")
    assert ("TAKETHIS" in verbs) == bool(take)


def opened(envelope, reader):
    """The post inside a submission, as the official client checks it."""
    message, sender = groups.open_inbox_article(envelope.parsed(), reader.identity)
    assert sender == ADA.identity.public_key
    assert message["Content-Type"] == "message/unseenet"
    article = Article.parse(message.body.encode())
    validate_structure(article.parsed(), raw_size=len(article.raw))
    assert message["Subject"] == f"Submission to dk.styret@{BO.fingerprint[:4]}: Hej"
    return article


def test_a_submission_is_opened_and_approved_by_the_official_library(ada, node):
    absent = Author.unripe("Dan")
    moderated = BO.manifest("dk.styret", "moderated", moderators=[absent.key, CY.key], min_pow=8)
    node.load(moderated, CY.ripe())
    ada.pull()
    text = "Blåbær.\n" + ("x" * 998 + "\n") * 43
    assert "for the moderators" in post(ada, moderated, text).out
    assert "no moderator can be reached" in ada.push(status=65).err

    node.load(BO.manifest("inbox", "inbox", min_pow=9), CY.manifest("inbox", "inbox"))
    ada.ctl("queue", "retry", 1)
    assert ada.push().json["submitted"] == 1
    to_bo, to_cy = (each for each in node.articles("inbox@*") if each.header("Encrypted"))
    assert len({ADA.key, to_bo.header("Author-Key"), to_cy.header("Author-Key")}) == 3
    article = opened(to_bo, BO)
    assert (opened(to_cy, CY), text_of(article)) == (article, text)
    assert article.id not in ada.held()
    assert node.post(CY.approve(article)).startswith("240")
    ada.pull()
    assert article.id in ada.held()


def test_submissions_go_to_the_inbox_that_the_manifest_names(ada, node):
    inbox = CY.manifest("inbox", "inbox")
    moderated = BO.manifest("dk.styret", "moderated", submissions=inbox.group)
    node.load(CY.ripe(), inbox, BO.manifest("inbox", "inbox"), moderated)
    ada.pull()
    post(ada, moderated)
    ada.push()
    (envelope,) = (each for each in node.articles("inbox@*") if each.header("Encrypted"))
    assert text_of(opened(envelope, CY)) == "Hej.\n"


def test_a_submission_shares_no_connection_with_what_names_the_user(scripted, peer):
    moderated = BO.manifest("dk.styret", "moderated")
    peer.add(BO.manifest("inbox", "inbox"), moderated)
    scripted.pull()
    post(scripted, moderated)
    post(scripted, GROUP, "Sidst.\n")
    peer.behave()
    scripted.push()
    assert [each.header("Author-Key") == ADA.key for each in offered(peer)] == [True, False, True]
    connections = " ".join(peer.commands).split("QUIT")
    assert [each.count("POST") for each in connections if "POST" in each] == [1, 1, 1]


def test_a_team_inbox_is_sealed_to_each_reader_and_not_its_owner(leaf, peer):
    team = [Author.unripe(name) for name in ("Eva", "Finn")]
    inbox = CY.manifest("inbox", "inbox", readers=[each.key for each in team])
    moderated = BO.manifest("dk.styret", "moderated", submissions=inbox.group)
    peer.add(ADA.ripe(), BO.ripe(), inbox, moderated)
    adopt(leaf, ADA).pull()
    post(leaf, moderated, "x" * 43900 + "\n")
    leaf.push()
    (envelope,) = offered(peer)
    box = b64decode("".join(text_of(envelope).split()))
    assert (envelope.header("Encrypted"), box[0]) == ("teambox", 1)

    def keys_of(reader):
        for at in range(1, 1281, 80):
            with suppress(crypto.CryptoError):
                yield crypto.open_sealed_with(reader.identity, box[at : at + 80])

    (key,) = keys_of(team[0])
    assert (list(keys_of(team[1])), list(keys_of(CY))) == ([key], [])
    assert b"x" * 43900 in crypto.aead_decrypt(key, box[1281:], inbox.group.encode())
