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

from harness import ADA, BO, CY, DAY, HOUR, Article, Author, Leaf, Peer, Session, Socks, onion
from harness.councils import Council
from harness.posting import adopt, post
from harness.released import FOLDER, observe
from harness.web import Web

TIME = datetime(2026, 12, 1, 12, tzinfo=UTC)
LIST_URL = "http://lists.invalid/nodes.json"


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
    return made, absent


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
        leaf.configure(proxy=socks.url, bootstrap=LIST_URL)
        leaf.pull()
        adopt(leaf, ADA)
        post(leaf, made["group"], "This one will be refused.\n", Subject="Refused")
        peer.on("POST", refuse)
        leaf.push(status=None)
        post(leaf, made["group"], "Blåbærgrød.\n", Subject="Waiting", References=made["plain"].id)

        record = {
            "time": TIME.isoformat(),
            "list_url": LIST_URL,
            "node": listed,
            "node_seed": peer.identity.seed.hex(),
            "articles": {name: each.raw.decode() for name, each in made.items()},
            "absent": {name: each.raw.decode() for name, each in absent.items()},
            "shown": observe(leaf),
        }
        (Path(home) / "record.json").write_text(json.dumps(record, indent=1))
        (leaf.spool / "reserve").unlink()
        with tarfile.open(FOLDER / f"{name}.tar.xz", "w:xz") as archive:
            archive.add(leaf.state, "state")
            archive.add(Path(home) / "record.json", "record.json")


if __name__ == "__main__":
    main(sys.argv[1])
