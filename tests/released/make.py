"""Has a released build write a small state folder, and records what that build shows of it.

    UNSEEN_BUILD=ITS-BUILD PYTHONPATH=tests build/venv/bin/python tests/released/make.py NAME

Run it once for each release, and never again: the tests open the result with every later build.
"""

import json
import sys
import tarfile
import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

from harness import ADA, BO, CY, DAY, HOUR, Article, Author, Leaf, Peer, Session, Socks, onion
from harness.councils import Council
from harness.files import ANY_FILES, headers_for, noise
from harness.names import Registrar
from harness.posting import post, source
from harness.private import message, start
from harness.released import FOLDER, SETTINGS, observe
from harness.web import Web

TIME = datetime(2026, 12, 1, 12, tzinfo=UTC)
LIST_URL = "http://lists.invalid/nodes.json"
FILE = noise(3000)


def articles() -> tuple[dict[str, Article], dict[str, Article]]:
    """By name, in the order of their arrival."""
    early, late = ({"date": TIME - days * DAY} for days in (20, 2))
    made = {f"ripe {author.name}": author.ripe(**early) for author in (ADA, BO, CY)}
    group = made["group"] = ADA.manifest("dk.snak", reactions="any", title="Snak", **early)
    for name in ("pinned", "unpinned", "edited", "cancelled", "plain"):
        made[name] = BO.post(group, name.title(), f"This one is {name}.\n", **early)
    made["reply to the first version"] = CY.reply(made["edited"], **early)
    made["reaction to the first version"] = ADA.react(made["edited"], **early)
    made["pin of the first version"] = ADA.pin(made["edited"], **early)
    made["second version"] = BO.edit(made["edited"], "Second.\n", date=TIME - 10 * DAY)
    made["reply to the second version"] = ADA.reply(made["second version"], **late)
    made["third version"] = BO.edit(made["second version"], "Third.\n", **late)
    made["reaction to the third version"] = CY.react(made["third version"], "❤", **late)
    made["pin"] = ADA.pin(made["pinned"], "Read this first.", **early)
    made["withdrawn pin"] = ADA.pin(made["unpinned"], **early)
    made["unpin"] = ADA.unpin(made["withdrawn pin"], **late)
    made["cancel"] = BO.cancel(made["cancelled"], **late)
    # What these name has not come, and the tests bring it after the upgrade.
    absent = {name: CY.post(group, name.title(), **early) for name in ("old", "awaited", "unsaid")}
    made["edit of an absent post"] = CY.edit(absent["old"], "New.\n", **late)
    made["waiting reaction"] = BO.react(absent["awaited"], **late)
    made["cancel of an absent post"] = CY.cancel(absent["unsaid"], **late)
    absent["late group"] = CY.manifest("dk.sent", **early)
    made["waiting post"] = CY.post(absent["late group"], **late)
    made["forged"] = BO.post(group, **late).altered(body="Forged.")
    made["unripe"] = Author.unripe("Di").post(group, **late)

    closed = made["closed group"] = BO.manifest("dk.klub", "closed", **early)
    made["key update"] = BO.key_update(closed, 1, [ADA], **early)
    made["closed post"] = BO.closed_post(closed, 1, **late)
    council = Council.genesis([ADA, BO, CY], TIME - 20 * DAY, type="open", min_pow=0)
    made |= {f"vote {n}": copy for n, copy in enumerate(council.by(ADA, BO, CY))}
    made["council post"] = CY.post(council.group, **late)

    photos = made["group with files"] = BO.manifest("rec.photo", attachments=ANY_FILES, **early)
    made["post with a file"] = BO.post(photos, headers=headers_for(FILE), bits=16, **late)
    made["archived"] = CY.post(photos, "Archived", **early)
    made["ignored"] = CY.post(photos, "Ignored", **late)
    made["unwanted group"] = CY.manifest("dk.nej", **early)
    made["inbox"] = BO.manifest("inbox", "inbox", **early)
    registrar = Registrar(BO, **early)
    assert registrar.group == SETTINGS["names_group"], registrar.group
    made["registry"] = registrar.manifest
    certificate = registrar.certify("bodil", BO, at=TIME - 3 * DAY).to_json() + "\n"
    made["certificate"] = BO.post(registrar.group, "name bodil", certificate, **late)
    with mock.patch(
        "unseenet.core.article.format_date", return_value=made["forged"].header("Date")
    ):
        for name in ("letter", "deleted letter"):
            made[name] = message(BO, ADA, name.title(), f"This is a {name}.\n")
    return made, absent


def live(leaf: Leaf, made: dict[str, Article]) -> None:
    """Makes choices, and sends a post, a reply to a letter and a post to the closed group."""
    leaf.pull("--article", made["post with a file"].id)
    leaf.ctl("private", "delete", made["deleted letter"].id)
    leaf.ctl("contact", "add", BO.fingerprint, "Bodil")
    leaf.ctl("archive", made["archived"].id)
    leaf.ctl("ignore", made["ignored"].id)
    leaf.ctl("subscribe", made["group with files"].group)
    leaf.ctl("unsubscribe", made["unwanted group"].group)
    post(leaf, made["group"], "This one was sent.\n", Subject="Sent")
    post(leaf, made["closed group"], "Only for members.\n", Subject="Members")
    post(leaf, "local.mail", "Thanks.\n", Subject="Re: Letter", References=made["letter"].id)
    assert leaf.push().json["sent"] >= 3


def leave_drafts(leaf: Leaf, made: dict[str, Article]) -> None:
    post(leaf, made["group"], "Blåbærgrød.\n", Subject="Waiting", References=made["plain"].id)
    post(leaf, made["closed group"], "Not yet sent.\n", Subject="Later")
    post(leaf, "local.mail", "PS.\n", Subject="Re: Letter", References=made["letter"].id)
    (leaf.home / "own.txt").write_text("The user's own file.\n")
    draft = source(made["group with files"], "Se.\n", Subject="With a file")
    leaf.ctl("post", "--attach", leaf.home / "own.txt", input=draft)


def refuse(session: Session) -> None:
    session.reply("340 send it")
    session.read_block()
    session.reply("441 permission: not today")


def main(name: str) -> None:
    made, absent = articles()
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        leaf, peer, socks, web = map(
            stack.enter_context, (Leaf(Path(home)), Peer(), Socks(), Web())
        )
        leaf.clock = peer.clock = TIME
        peer.add(*made.values(), arrived=TIME - DAY - HOUR)
        listed = {"name": "only", "address": onion("only"), "node_key": peer.key}
        web.pages["/nodes.json"] = json.dumps(
            {"v": 1, "updated": "2026-01-02", "nodes": [listed]}
        ).encode()
        socks.routes |= {"lists.invalid": web.port, onion("only"): peer.port}
        leaf.configure(proxy=socks.url, bootstrap=LIST_URL, **SETTINGS)
        peer.add_blobs(FILE.octets)
        password = start(leaf, ADA)
        leaf.pull()
        live(leaf, made)
        leaf.pull()
        post(leaf, made["group"], "This one will be refused.\n", Subject="Refused")
        peer.on("POST", refuse)
        leaf.push(status=None)
        leave_drafts(leaf, made)
        leaf.ctl("maildir", "--private", "Mail")

        record = {
            "time": TIME.isoformat(),
            "list_url": LIST_URL,
            "node": listed,
            "node_seed": peer.identity.seed.hex(),
            "articles": {name: each.raw.decode() for name, each in made.items()},
            "absent": {name: each.raw.decode() for name, each in absent.items()},
            "password": password,
            "shown": observe(leaf, password),
        }
        (Path(home) / "record.json").write_text(json.dumps(record, indent=1))
        (leaf.spool / "reserve").unlink()
        with tarfile.open(FOLDER / f"{name}.tar.xz", "w:xz") as archive:
            archive.add(leaf.state, "state")
            archive.add(leaf.home / "Mail", "Mail")
            archive.add(Path(home) / "record.json", "record.json")


if __name__ == "__main__":
    main(sys.argv[1])
