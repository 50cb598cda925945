"""local.queue, approving and rejecting, at a real node that asks for ripened keys."""

import json

import pytest

from harness import ADA, BO, CY, Article, Author, dotted
from harness.files import ANY_FILES, headers_for, noise, picture
from harness.managing import do, manage
from harness.newsreaders import Tin
from harness.official import Official
from harness.posting import adopt, post, queue, source
from harness.private import files_with, log_in, message, start
from harness.reader import Reader, Service

pytestmark = pytest.mark.sanitized_only

QUEUE = "local.queue"
ENCLOSING = {"content_type": "message/unseenet"}


@pytest.fixture
def ada(make_leaf, node):
    return make_leaf(node, name="Ada")


@pytest.fixture
def password(ada):
    return start(ada, ADA)


@pytest.fixture
def styret(ada, password):
    return do(ada, "new", "dk.styret", "type=moderated")


@pytest.fixture
def reader(ada, password, stack):
    return log_in(stack.enter_context(Reader.spawn(ada)), password)


@pytest.fixture
def bo(node, tmp_path, stack):
    return stack.enter_context(Official(tmp_path / "bo", BO, node))


@pytest.fixture
def submitted(ada, styret, bo):
    """The Message-ID of a post that the official client has sent in."""
    bo.read(styret)
    submitted = bo.post(styret, "Forslag", "Flere blåbær.\n")
    ada.pull()
    return submitted


def enclosed(sender, article, subject="Submission"):
    return message(sender, ADA, subject, article.raw.decode(), **ENCLOSING)


def waiting(reader):
    rows = reader.overview(QUEUE) if reader.group(QUEUE)[0] else {}
    return [row["Message-ID"] for row in rows.values()]


def follow_up(reader, parent, text):
    return reader.post(source(QUEUE, text, Subject="Re: Forslag", References=parent))


def at(node, group):
    return {article.id: article for article in node.articles(group)}


def test_a_follow_up_in_tin_approves(ada, password, node, styret, bo, submitted, tmp_path):
    with Service(ada) as service, Tin(tmp_path / "tin", service.port, QUEUE, password) as tin:
        tin.open_group("Forslag")
        tin.open_article("Forslag", "Flere blåbær.", styret)
        assert "Article posted" in tin.follow_up("Approve")
    assert ada.push().json["sent"] == 1
    approved = at(node, styret)[submitted]
    assert approved.header("Approved-By") == ADA.key
    assert approved.header("Key-Ripening") == BO.post(styret).header("Key-Ripening")
    assert [each.body.strip() for each in bo.read(styret)] == ["Flere blåbær."]
    assert bo.inbox() == []
    assert submitted in ada.held()
    assert manage(ada, "queue", "--json").json == []


@pytest.mark.quick
def test_a_rejection_answers_the_author_in_private(ada, node, reader, styret, bo, submitted):
    shown = reader.article(submitted)
    assert (shown["Newsgroups"], shown["Subject"]) == (dotted(QUEUE), "Forslag")
    assert BO.fingerprint in shown["From"]
    for text in ("Måske.\n", "> approve\n", "Do not approve\n", "Approved posts are shorter.\n"):
        assert '"approve" or "reject"' in follow_up(reader, submitted, text).text
    public = reader.post(source(styret, "> Flere blåbær.\nNej.\n", References=submitted))
    assert (public.code, "private" in public.text) == (441, True)

    assert follow_up(reader, submitted, "> Flere blåbær.\n\nReject: uden for emnet\n").code == 240
    assert "rejection" in manage(ada, "approve", submitted, status=65).err
    assert files_with(ada.state, "uden for emnet", "Flere blåbær", "Forslag") == []
    ada.push()
    (answer,) = bo.inbox()
    assert (answer.subject, answer.body.strip()) == ("Not approved: Forslag", "uden for emnet")
    assert answer.references == [node.articles(f"inbox@{ADA.fingerprint}")[-1].id]
    ada.pull("--full")
    assert (waiting(reader), submitted in at(node, styret)) == ([], False)


@pytest.mark.parametrize("text", ["Approved\n", "approved, thanks\n", "Approve it\n"])
def test_the_ways_to_say_yes(reader, submitted, text):
    assert "approval queued" in follow_up(reader, submitted, text).text


def test_a_submission_is_never_quoted_in_public_even_after_its_rejection(ada, styret, submitted):
    assert "private" in post(ada, styret, References=submitted, status=65).err
    do(ada, "reject", submitted)
    assert "private" in post(ada, styret, References=submitted, status=65).err


def test_a_rejection_without_a_reason_sends_nothing(ada, node, reader, submitted):
    before = node.articles()
    do(ada, "reject", submitted)
    assert (waiting(reader), node.articles()) == ([], before)


@pytest.mark.quick
def test_nothing_of_the_queue_is_given_without_the_login(ada, submitted):
    with Reader.spawn(ada) as stranger:
        assert QUEUE in stranger.groups(unused=True)
        stranger.ask(f"GROUP {QUEUE}", 480)
        stranger.ask(f"ARTICLE {submitted}", 430)
        assert follow_up(stranger, submitted, "approve\n").code != 240
    assert queue(ada) == []


def test_only_what_could_appear_is_offered(ada, node, reader, styret):
    theirs, dan = BO.manifest("dk.deres", "moderated"), Author.unripe("Dan")
    good, done = BO.post(styret, "Forslag"), BO.post(styret)
    node.load(BO.ripe(), theirs, ADA.approve(done))
    do(ada, "ban", styret, dan.key)
    forged = BO.post(styret).altered(body="Falsk.\n")
    unfit = [forged, done, BO.post(theirs), dan.post(styret), BO.pin(done)]
    unfit.append(BO.post(do(ada, "new", "dk.snak")))
    node.load(*(enclosed(BO, each) for each in unfit), message(BO, ADA, **ENCLOSING))
    node.load(enclosed(CY, good, "Submission: by Cy"), enclosed(BO, good))
    ada.pull()
    assert set(waiting(reader)) == {good.id}
    assert reader.group("local.mail")[0] == 0
    for each in unfit:
        manage(ada, "approve", each.id, status=65)
    assert manage(ada, "queue", "--json").json[0]["fingerprint"] == BO.fingerprint
    assert "Forslag" in ada.ctl("show", good.id).out
    do(ada, "approve", good.id)
    assert (waiting(reader), good.id in at(node, styret)) == ([], True)


@pytest.mark.quick
def test_postage_is_topped_up(ada, node, styret):
    cheap = BO.post(styret)
    node.load(BO.ripe(), enclosed(BO, cheap))
    do(ada, "set", styret, "min_pow=11")
    ada.pull()
    assert "postage" in node.post(ADA.approve(cheap))
    do(ada, "approve", cheap.id)
    assert cheap.id in at(node, styret)


def test_another_moderator_was_first(ada, node, reader, styret):
    article = BO.post(styret)
    node.load(BO.ripe(), CY.ripe(), enclosed(BO, article))
    do(ada, "set", styret, f"moderators={CY.fingerprint}")
    ada.pull()
    manage(ada, "approve", article.id)
    node.load(CY.approve(article))
    assert ada.push().json["sent"] == 1
    assert (waiting(reader), at(node, styret)[article.id].header("Approved-By")) == ([], CY.key)


def test_an_approval_waits_for_an_author_who_has_not_ripened(ada, node, styret):
    article = BO.but(chain=None).post(styret)
    node.load(enclosed(BO, article))
    ada.pull()
    manage(ada, "approve", article.id)
    assert "ripen" in ada.push(status=75).err
    node.load(BO.ripe())
    ada.push()
    assert article.id in at(node, styret)


def test_files_are_decrypted_and_go_up_with_the_approval(make_leaf, make_node, tmp_path):
    node = make_node(blobs={})
    ada = make_leaf(node)
    start(ada, ADA)
    styret = do(ada, "new", "dk.styret", "type=moderated", f"attachments={json.dumps(ANY_FILES)}")
    (tmp_path / "bi.png").write_bytes(picture())
    with Official(tmp_path / "bo", BO, node) as bo:
        bo.read(styret)
        (file,) = bo.session.prepare_files([tmp_path / "bi.png"])
        submitted = bo.post(styret, "Bi", "Se.\n", files=[file])
        ada.pull()
        do(ada, "approve", submitted)
        (shown,) = bo.read(styret)
        assert bo.fetch_blob(styret, shown.attachments[0]["blob"]) == file.octets

        promising = BO.post(styret, headers=headers_for(noise(100)))
        node.load(enclosed(BO, promising))
        ada.pull()
        manage(ada, "approve", promising.id)
        assert "not those that it names" in ada.push(status=65).err


@pytest.mark.quick
def test_our_submission_passes_when_the_official_client_approves(make_leaf, node, bo):
    group = BO.manifest("dk.styret", "moderated", min_pow=10, min_ripe="-")
    node.load(group)
    ada = adopt(make_leaf(node), ADA)
    ada.pull()
    post(ada, group)
    (draft,) = ada.push().json["drafts"]
    bo.read(group.group)
    bo.inbox()
    ((wrapper, article),) = bo.session.submissions()
    assert Article.parse(article.to_bytes()).header("Key-Ripening")
    bo.approve_submission(wrapper, article)
    assert at(node, group.group)[draft["id"]].header("Key-Ripening") == ""
