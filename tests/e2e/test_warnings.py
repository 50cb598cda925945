"""Content warnings come before the text, and nothing of a covered text shows elsewhere."""

import time

import pytest

from harness import ADA, BO, CY
from harness.files import ANY_FILES, File, carry, picture
from harness.newsreaders import Gnus, NeoMutt, Slrn, Tin
from harness.posting import adopt, post, queue, source, text_of, written_by
from harness.reader import Reader, Service
from harness.reports import channel, label

pytestmark = pytest.mark.sanitized

SECRET = "The butler did it.\n"
SPOILER = {"Tags": "film, spoiler"}


def chat(author, group, text, **headers):
    return author.post(group, "", text, headers={"Message-Kind": "chat"} | headers)


def served(leaf, article):
    """Also checks that the overview line tells the article's true size."""
    with Reader.spawn(leaf) as reader:
        (row,) = (r for r in reader.overview(article).values() if r["Message-ID"] == article.id)
        raw = reader.ask(f"ARTICLE {article.id}", 220).raw
        assert int(row["Bytes"]) == len(raw)
        assert int(row["Lines"]) == raw.partition(b"\r\n\r\n")[2].count(b"\n")
        return reader.article(article)


def test_each_source_of_a_warning_covers_the_text(peer, leaf, group):
    tagged_group = ADA.manifest("dk.krimi", tags=["gore"], labellers=[CY.key])
    by_author = BO.post(group, "The end", SECRET, headers=SPOILER)
    by_group, by_all = (BO.post(tagged_group, "The end", SECRET + n) for n in "12")
    peer.add(tagged_group, by_author, by_group, by_all)
    peer.add(channel(CY, "labels"), label(CY, by_all, "spoiler"), label(CY, by_author, "nudity"))
    leaf.pull()
    for article, subject, whose in [
        (by_author, "[spoiler] The end", "its author has tagged it spoiler"),
        (by_group, "[gore] The end", "its group is tagged gore"),
        (by_all, "[gore] [spoiler] The end", f"{CY.fingerprint} has labelled it spoiler"),
    ]:
        message = served(leaf, article)
        above, below = message.get_content().split("\n\f\n")
        assert message["Subject"] == subject
        assert whose in above
        assert below.startswith(SECRET)
        printed = leaf.ctl("show", article.id).out
        assert printed.index(whose) < printed.index(SECRET)
        assert "\f" not in printed
    assert served(leaf, tagged_group)["Subject"] == "About this group"


@pytest.mark.parametrize(
    ("setting", "subject"),
    [
        ("show", "Hej"),
        ("cover, spoiler:show", "[gore] Hej"),
        ("show, spoiler:cover", "[spoiler] Hej"),
        ("show, gore:hide", None),
    ],
)
def test_the_strictest_choice_counts(peer, leaf, group, setting, subject):
    leaf.configure(peer, warnings=setting)
    article = BO.post(group, headers={"Tags": "spoiler, gore"})
    peer.add(article)
    leaf.pull()
    assert [hit["subject"] for hit in leaf.ctl("search", "--json").json] == [subject] * bool(
        subject
    )
    if subject:
        assert ("\f" in served(leaf, article).get_content()) == (subject != "Hej")


def test_own_and_contacts_posts_are_not_covered(peer, leaf, group):
    posts = [author.post(group, "Hej", SECRET, headers=SPOILER) for author in (ADA, BO)]
    peer.add(*posts)
    adopt(leaf, ADA).pull()
    leaf.ctl("contact", "add", BO.fingerprint, "Bo")
    for article in posts:
        message = served(leaf, article)
        assert (message["Subject"], message.get_content()) == ("Hej", SECRET)


def test_a_covered_picture_is_attached_and_not_in_line(peer, leaf, group):
    leaf.configure(peer, files="*")
    gallery = ADA.manifest("dk.foto", attachments=ANY_FILES, tags=["nudity"])
    peer.add(gallery)
    article = carry(peer, gallery, File(picture(), "image/png", "a.png"))
    leaf.pull()
    for setting, disposition in [("cover", "attachment"), ("show", "inline")]:
        leaf.configure(peer, files="*", warnings=setting)
        text, image = served(leaf, article).iter_parts()
        assert image.get_content_disposition() == disposition
        assert ("\f" in text.get_content()) == (setting == "cover")


def test_subjects_shares_and_search_give_nothing_away(peer, leaf, group):
    other = ADA.manifest("dk.delt", view="feed")
    markdown = {"Content-Type": "text/markdown; charset=utf-8"}
    covered = [
        chat(BO, group, SECRET, **SPOILER),
        chat(BO, group, f"*{SECRET}*", **SPOILER | markdown),
        BO.post(group, "", SECRET, headers=SPOILER),
    ]
    shares = [
        CY.post(other, "", f"unseenet:{each.group}?m={each.id[1:-1]}", headers=headers)
        for each in covered
        for headers in [{"Message-Kind": "share", "Share-Of": each.id, "Share-Group": each.group}]
    ]
    after = chat(CY, group, "Who?\n")
    peer.add(other, *covered, after, *shares)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        assert "butler" not in str([reader.overview(group), reader.overview(other)])
    assert served(leaf, covered[0])["Subject"] == "[spoiler] [chat]"
    for share in shares:
        message = served(leaf, share)
        assert "butler" not in message.as_string()
        assert "its author has tagged it spoiler" in message.get_content()
    found = leaf.ctl("search", "--json", "butler")
    assert {hit["id"] for hit in found.json} == {each.id for each in covered}
    assert "butler" not in found.out


@pytest.mark.parametrize("page_break", ["\f", "^L"])
def test_a_follow_up_sends_nothing_of_the_cover(node, leaf, page_break):
    group = ADA.manifest("dk.film")
    parent = BO.post(group, "[gore] The end", SECRET)
    node.load(ADA.ripe(), BO.ripe(), CY.ripe(), group, parent)
    node.load(channel(CY, "labels"), label(CY, parent, "spoiler", "gore"))
    leaf.configure(node)
    adopt(leaf, ADA).pull()
    leaf.ctl("issuers", "trust", CY.fingerprint)
    message = served(leaf, parent)
    quoted = "".join(f"> {line}\n" for line in message.get_content().split("\n")[:-1])
    text = f"Bo wrote:\n{quoted}\nNo!\n".replace("\f", page_break)
    subject = f"Re: {message['Subject']} [nudity]"
    with Reader.spawn(leaf) as reader:
        reply = reader.post(source(group, text, Subject=subject, References=parent.id))
        assert reply.code == 240, reply.text
    leaf.push()
    (sent,) = written_by(ADA, node)
    assert sent.header("Subject") == "Re: [gore] The end [nudity]"
    assert text_of(sent) == f"Bo wrote:\n> {SECRET}\nNo!\n"


def test_keywords_add_a_warning_even_after_too_many_others(node, leaf):
    group = ADA.manifest("dk.film")
    node.load(ADA.ripe(), group)
    leaf.configure(node)
    adopt(leaf, ADA).pull()
    post(leaf, group, Keywords="Spoiler")
    post(leaf, group, "Mere.\n", Keywords="a, b, c, d, e, f, g, h, gore")
    leaf.push()
    tags = {each.header("Tags") for each in written_by(ADA, node)}
    assert tags == {"spoiler", "gore, a, b, c, d, e, f, g"}


def test_a_later_label_covers_a_post_that_is_in_the_maildir(peer, leaf, group):
    def update():
        leaf.pull()
        assert leaf.ctl("maildir", "--json", "Mail").json == {"added": 0, "removed": 0}
        (path,) = leaf.home.glob("Mail/*/cur/*:2,FS")
        return path.read_text()

    article = BO.post(group, "The end", SECRET)
    peer.add(article, channel(CY, "labels"))
    leaf.pull()
    leaf.ctl("issuers", "trust", CY.fingerprint)
    leaf.ctl("maildir", "Mail")
    (path,) = (each for each in leaf.home.glob("Mail/*/new/*") if SECRET in each.read_text())
    plain = path.rename(path.parents[1] / "cur" / f"{path.name}:2,FS").read_text()
    peer.add(label(CY, article, "spoiler"))
    assert update().index("[spoiler] The end") < update().index("\f") < update().index(SECRET)
    peer.add(label(CY, article))
    assert update() == plain
    assert len([*leaf.home.glob("Mail/*/*/*")]) == 2


def test_a_warning_that_the_author_has_typed_is_not_doubled(peer, leaf, group):
    article = BO.post(group, "[spoiler] The end", headers=SPOILER)
    peer.add(article)
    leaf.pull()
    assert served(leaf, article)["Subject"] == "[spoiler] The end"


@pytest.mark.slow
@pytest.mark.parametrize("program", [Tin, Slrn, NeoMutt, Gnus])
def test_a_real_reader_opens_on_the_warning_and_quotes_none_of_it(node, leaf, tmp_path, program):
    group = ADA.manifest("dk.film")
    node.load(ADA.ripe(), BO.ripe(), group, BO.post(group, "The end", SECRET, headers=SPOILER))
    leaf.configure(node)
    adopt(leaf, ADA).pull()
    with Service(leaf) as service:
        if program is Gnus:
            Gnus(tmp_path / "home", service.port, group.group).follow_up(2, "No!")
        else:
            with program(tmp_path / "home", service.port, group.group) as reader:
                reader.open_group("[spoiler] The end")
                assert "butler" not in reader.open_article("The end", "Content warning")
                reader.follow_up("No!")
        deadline = time.monotonic() + 30
        while not queue(leaf) and time.monotonic() < deadline:
            time.sleep(0.05)
    leaf.push()
    (sent,) = written_by(ADA, node)
    assert sent.header("Subject") == "Re: The end"
    assert text_of(sent).splitlines()[1:] == [f"> {SECRET.strip()}", "", "No!"]
