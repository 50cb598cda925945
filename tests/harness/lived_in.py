"""A leaf that holds every sort of the user's own data, and a node that has dropped all of that."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import ADA, BO, CY
from .articles import Article
from .clock import DAY, now
from .councils import Council
from .files import ANY_FILES, headers_for, noise
from .leaf import Leaf
from .names import Registrar
from .peer import Peer
from .posting import post
from .private import log_in, message, start
from .reader import Reader

PAGE = 4096
WHOIS = f"whois {BO.fingerprint}"


@dataclass
class LivedIn:
    leaf: Leaf
    peer: Peer
    password: str
    group: Article
    public: list[Article]  # others' posts, which the node still has
    saved: Path  # a copy of the state folder

    def put_back(self) -> None:
        shutil.rmtree(self.leaf.state)
        shutil.copytree(self.saved, self.leaf.state)

    def seen(self) -> dict[str, Any]:
        """Each number of each group as a newsreader gets it, and what else the user can look up."""
        leaf = self.leaf
        seen: dict[str, Any] = {"held": leaf.held("*")}
        for command in ("private status", WHOIS, "queue"):
            seen[command] = leaf.ctl(*command.split(), "--json").json
        del seen["private status"]["new"]  # looking makes it old
        with Reader.spawn(leaf) as reader:
            for group in log_in(reader, self.password).groups():
                for number, row in reader.overview(group).items() if reader.group(group)[0] else ():
                    seen[f"{group} {number}"] = row, reader.ask(f"BODY {number}", 222).raw
        return seen


def live_in(leaf: Leaf, peer: Peer, public_posts: int = 60) -> LivedIn:
    early, late = {"date": now() - 30 * DAY}, {"date": now() - DAY}
    group = BO.manifest("dk.snak", reactions="any", attachments=ANY_FILES, **early)
    club = BO.manifest("dk.klub", "closed", **early)
    registrar = Registrar(BO, **early)
    council = Council.genesis([ADA, BO, CY], now() - 20 * DAY, type="open", min_pow=0)
    public = [BO.post(group, f"Post {n}", f"Line {n}.\n" * 60, **late) for n in range(public_posts)]
    peer.add(*(author.ripe(**early) for author in (ADA, BO, CY)), group, registrar.manifest)
    peer.add(BO.manifest("inbox", "inbox", **early), *council.by(ADA, BO, CY), *public)
    peer.add(CY.post(council.group), BO.edit(public[0]), BO.cancel(public[1]), BO.pin(public[2]))
    peer.add(*(CY.react(each) for each in public[2:30]))

    file = noise(3000)
    certificate = registrar.certify("bodil", BO, at=now() - 3 * DAY).to_json() + "\n"
    archived = CY.post(group, "Archived", headers=headers_for(file), bits=16, **late)
    letters = [message(BO, ADA, f"Letter {n}", "Dear Ada.\n" * 20 * n**2) for n in range(1, 7)]
    private = [club, BO.key_update(club, 1, [ADA], **early), BO.closed_post(club, 1, "First.\n")]
    private += [archived, BO.post(registrar.group, "name bodil", certificate, **late), *letters]
    peer.add(*private)
    peer.add_blobs(file.octets)
    leaf.configure(peer, names_group=registrar.group)
    password = start(leaf, ADA)
    leaf.pull()
    leaf.pull("--article", archived.id)
    leaf.ctl("archive", archived.id)
    leaf.ctl("archive", private[4].id)
    leaf.ctl("private", "delete", letters[0].id)
    post(leaf, group, "My own words.\n" * 50, Subject="Mine")
    post(leaf, club, "Only for members.\n", Subject="Members")
    post(leaf, "local.mail", "Thanks.\n", Subject="Re: Letter", References=letters[1].id)
    leaf.push()
    sent = [Article.parse(raw) for raw in peer.posted]
    (own,) = [each for each in sent if each.header("Subject") == "Mine"]
    later = [CY.reply(own), *(BO.key_update(club, epoch, [ADA]) for epoch in (2, 3, 4))]
    later.append(BO.closed_post(club, 4, "Fourth.\n"))
    peer.add(*later)
    leaf.pull()
    post(leaf, group, "Not sent yet.\n", Subject="Draft")
    leaf.ctl("maildir", "--private", "Mail")
    peer.remove(*(each for each in (*private, *sent, *later) if each.id in peer.entries))

    saved = leaf.home / "lived-in"
    shutil.copytree(leaf.state, saved, ignore=shutil.ignore_patterns("reserve"))
    return LivedIn(leaf, peer, password, group, public[2:], saved)


def spoil_page(path: Path, page: int, octets: bytes = bytes(PAGE)) -> None:
    with path.open("r+b") as file:
        file.seek(page * PAGE)
        file.write(octets)
