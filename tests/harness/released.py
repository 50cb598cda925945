"""State folders that released builds wrote, with what those builds showed of them."""

import json
import tarfile
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from typing import Any

from unseenet.core import crypto

from . import BO
from .articles import Article
from .leaf import Leaf
from .paths import SOURCE
from .private import log_in
from .reader import Reader

FOLDER = SOURCE / "tests" / "released"
RELEASES = sorted(path.name.removesuffix(".tar.xz") for path in FOLDER.glob("*.tar.xz"))
SETTINGS = {"names_group": f"registry@{BO.fingerprint}"}  # of the leaves that have a password


@dataclass
class Released:
    time: datetime  # when it was written
    list_url: str
    node: dict[str, str]  # the one entry of its node list
    node_identity: crypto.Identity
    articles: dict[str, Article]  # what that node had, by the names in tests/released/make.py
    absent: dict[str, Article]  # what some of those name, but the node lacked
    shown: dict[str, Any]  # what observe gave
    password: str | None  # the reader's, from the release that brought private mail


def restore(leaf: Leaf, release: str = "a9d7715") -> Released:
    """Gives the leaf that state folder, and stops its clock at the time when that was written."""
    with tarfile.open(FOLDER / f"{release}.tar.xz") as archive:
        record = json.load(archive.extractfile("record.json"))
        for member in archive:
            top, _, rest = member.name.partition("/")
            path = (leaf.state if top == "state" else leaf.home / top) / rest
            if member.isdir():
                path.mkdir(0o700, parents=True, exist_ok=True)
            elif rest:
                path.write_bytes(archive.extractfile(member).read())
                path.chmod(member.mode)
    leaf.clock = datetime.fromisoformat(record["time"])
    articles, absent = (
        {name: Article.parse(raw.encode()) for name, raw in record[part].items()}
        for part in ("articles", "absent")
    )
    identity = crypto.Identity.from_seed(bytes.fromhex(record["node_seed"]))
    password = record.get("password")
    if password:
        line = f"[leaf]\nnames_group = {SETTINGS['names_group']}\n"
        leaf.config.write_text(leaf.config.read_text().replace("[leaf]\n", line))
    node, shown = record["node"], record["shown"]
    return Released(
        leaf.clock, record["list_url"], node, identity, articles, absent, shown, password
    )


def observe(leaf: Leaf, password: str | None = None) -> dict[str, Any]:
    """What scripts and a newsreader see of a leaf."""
    commands = ["list", "groups", "refused", "deferred", "queue", "key show"]
    if password:
        commands += ["contact", "archive", "ignore", f"whois {BO.fingerprint}"]
    shown = {command: leaf.ctl(*command.split(), "--json").json for command in commands}
    with Reader.spawn(leaf) as reader:
        if password:
            log_in(reader, password)
        shown["reader"] = {}
        for group in reader.groups(unused=True):
            rows = reader.overview(group) if reader.group(group)[0] else {}
            shown["reader"][group] = {
                str(number): row | {"text": _text_of(reader.article(number))}
                for number, row in rows.items()
            }
    return shown


def _text_of(article: EmailMessage) -> str:
    """With a line for each attached file."""
    lines = [
        f"{part.get_filename()} {part.get_content()!r}\n" for part in article.iter_attachments()
    ]
    return "".join(lines) + article.get_body(("plain",)).get_content()
