"""State folders that released builds wrote, with what those builds showed of them."""

import json
import tarfile
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from unseenet.core import crypto

from .articles import Article
from .leaf import Leaf
from .paths import SOURCE
from .reader import Reader

FOLDER = SOURCE / "tests" / "released"
RELEASES = sorted(path.name.removesuffix(".tar.xz") for path in FOLDER.glob("*.tar.xz"))


@dataclass
class Released:
    time: datetime  # when it was written
    list_url: str
    node: dict[str, str]  # the one entry of its node list
    node_identity: crypto.Identity
    articles: dict[str, Article]  # what that node had, by the names in tests/released/make.py
    absent: dict[str, Article]  # what some of those name, but the node lacked
    shown: dict[str, Any]  # what observe gave


def restore(leaf: Leaf, release: str = "a9d7715") -> Released:
    """Gives the leaf that state folder, and stops its clock at the time when that was written."""
    with tarfile.open(FOLDER / f"{release}.tar.xz") as archive:
        record = json.load(archive.extractfile("record.json"))
        for member in archive:
            if member.isfile() and member.name.startswith("state/"):
                path = leaf.state / member.name.removeprefix("state/")
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
                path.chmod(member.mode)
    leaf.clock = datetime.fromisoformat(record["time"])
    articles, absent = (
        {name: Article.parse(raw.encode()) for name, raw in record[part].items()}
        for part in ("articles", "absent")
    )
    identity = crypto.Identity.from_seed(bytes.fromhex(record["node_seed"]))
    return Released(
        leaf.clock, record["list_url"], record["node"], identity, articles, absent, record["shown"]
    )


def observe(leaf: Leaf) -> dict[str, Any]:
    """What scripts and a newsreader see of a leaf."""
    commands = ["list", "groups", "refused", "deferred", "queue", "key show"]
    shown = {command: leaf.ctl(*command.split(), "--json").json for command in commands}
    with Reader.spawn(leaf) as reader:
        shown["reader"] = {}
        for group in reader.groups():
            rows = reader.overview(group) if reader.group(group)[0] else {}
            shown["reader"][group] = {
                str(number): row | {"text": reader.article(number).get_content()}
                for number, row in rows.items()
            }
    return shown
