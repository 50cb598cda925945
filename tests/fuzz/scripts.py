"""The seeds of the target "signed", in the form that script.h describes.  Each is stored whole."""

import json
from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

from unseenet.core import blobs

Json = dict[str, Any]


class Script:
    """Each maker returns the placeholder for its article's Message-ID."""

    def __init__(self, group: str = "dk.snak@$Fa") -> None:
        self.group = group
        self.entries: list[str] = []

    def octets(self) -> bytes:
        return "".join(self.entries).encode()

    def add(self, by: str, body: str, age: str = "c", arrival: str = "m", **headers: str) -> str:
        fields = {"Newsgroups": self.group} | headers
        head = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in fields.items())
        self.entries.append(f"{by}{arrival}{age}{head}\n{body}\n\f")
        return f"$I{ascii_lowercase[len(self.entries) - 1]}"

    def post(self, by: str, body: str = "Hej.", **options: str) -> str:
        return self.add(by, body, **{"From": "Søren", "Subject": "Rødgrød 日本"} | options)

    def react(self, by: str, target: str, emoji: str = "👍", **options: str) -> str:
        kind = {"Message_Kind": "reaction", "Reaction": emoji}
        return self.post(by, emoji, Subject="", References=target, **kind, **options)

    def control(self, by: str, verb: str, body: Json | str = "", **options: str) -> str:
        if not isinstance(body, str):
            body = json.dumps(body, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
            options["Content_Type"] = "application/json"
        return self.add(by, body, Control=verb, **options)

    def manifest(self, type: str = "open", arrival: str = "m", **fields: Any) -> str:
        name = self.group.partition("@")[0]
        body = {"v": 1, "name": name, "type": type, "owner": "$Ka", "serial": 1, "min_pow": 0}
        return self.control("a", "manifest", body | fields, arrival=arrival)

    def council(self, voters: str, type: str, age: str, **council: Any) -> str:
        """Each voter's copy.  Returns the placeholder for the next manifest's prev."""
        body = {"v": 1, "name": "dk.raad", "type": type, "serial": council["seq"], "min_pow": 0}
        # With a log beside it, in dk.*, the group would be machinery, and no reader would see it.
        body |= {"council": council | {"date": f"$T{age}"}, "log": "se.log@$Fa"}
        copies = [self.control(by, "manifest", body, age=age) for by in voters]
        return copies[0].replace("I", "H")


def member(signer: str, age: str, full: bool = True, **fields: Any) -> Json:
    return {"key": f"$K{signer}", "joined": f"$T{age}", "full": full} | fields


def edits(script: Script) -> None:
    script.manifest(reactions="any", title="Snak", charter="Vær *sød*.", arrival="n")
    first = script.post("b", Tags="øl, mad", Content_Language="da")
    reply = script.post("c", "> Hej.\n\nDav.", References=first, arrival="a")
    reaction = script.react("c", first, arrival="a")
    script.react("c", first, "😂", Supersedes=reaction, arrival="o")
    second = script.post("b", "Anden.", Supersedes=first, arrival="o")
    script.post("b", "Tredje.", Supersedes=f"{second} {first}", age="b", arrival="p")
    script.control("c", f"cancel {reply}", arrival="q")


def pins(script: Script) -> None:
    script.manifest(moderators=["$Kb"], max_pins=2)
    old, recent = script.post("c", age="p", arrival="p"), script.post("c")
    script.control("a", f"pin {old}", "Læs dette.")
    pin = script.control("b", f"pin {recent}")
    script.control("a", f"unpin {recent}", Supersedes=pin)
    script.manifest(serial=2, banned=[{"key": "$Kd"}], retention_days=30, arrival="r")


def comments(script: Script) -> None:
    script.manifest("channel", comments="open", comment_days=30, posters=["$Kb"])
    root = script.post("b", Comment_Days="20", age="d")
    script.post("c", References=root, age="d", arrival="a")
    close = script.control("b", f"comments-close {root}")
    script.control("b", f"comments-open {root}", Supersedes=close)


def kinds(script: Script) -> None:
    script.manifest(kinds=["post", "chat"], attachments={"max_size": 100_000})
    text = "# Æ\n\n- *a* [b](http://c) :tada:\n\n|d|e|\n|-|-|\n|f|g|"
    post = script.post("b", text, Content_Type="text/markdown; charset=utf-8")
    script.post("c", "En linje.", Subject="", Message_Kind="chat")
    shared = {"Share_Of": post, "Share_Group": script.group}
    script.post("c", "Se her.", **shared)
    script.post("d", **dict(blobs.attachment_headers([("a.txt", "text/plain", b"a", "Et a")])))
    script.group = "feed@$Fa"
    script.manifest("channel", view="feed", expires="$Uk")
    script.post("a", f"unseenet:dk.snak@$Fa?m={post}", Subject="", Message_Kind="share", **shared)


def moderated(script: Script) -> None:
    script.manifest("moderated")
    script.post("b", Approved_By="$Ka")
    script.group = "dk.slut@$Fa"
    script.manifest()
    script.post("b")
    script.control("a", "rmgroup")


def closed(script: Script) -> None:
    script.manifest("closed")
    for epoch in (1, 2):
        keys = {"v": 1, "epoch": epoch, "envelopes": {}, "member_key": "$Kd"}
        script.add("b", "AAAA", Encrypted=f"xchacha20poly1305; epoch={epoch}")
        script.control("a", f"key-update {epoch}", keys)
    script.control("a", "key-grant 2", {"v": 1, "epoch": 2, "envelopes": {}})
    script.group = "dk.andet@$Fa"
    script.manifest()


def council(script: Script) -> None:
    """It is founded, admits a member, promotes that one and removes another."""
    script.group = "dk.raad@$Ca"
    founders = [member("a", "x"), member("b", "x")]
    prev = script.council("ab", "open", "x", seq=1, members=founders)
    prev = script.council(
        "ab", "open", "u", seq=2, prev=prev, members=[*founders, member("c", "u", False)]
    )
    three = [*founders, member("c", "u")]
    prev = script.council("ab", "open", "k", seq=3, prev=prev, members=three)
    script.council("bc", "open", "d", seq=4, prev=prev, members=three[1:])
    script.post("d", arrival="a")


def council_that_forks(script: Script) -> None:
    """The founder admits a member, and a rival manifest ends the founding period."""
    script.group = "dk.raad@$Ca"
    founders = [member("a", "k"), member("b", "k")]
    founding = {"founder": "$Ka", "until": "$Ta", "size": 5}
    prev = script.council("ab", "channel", "k", seq=1, members=founders, founding=founding)
    admitted = [*founders, member("c", "h", False, by="founder")]
    script.council("ab", "channel", "h", seq=2, prev=prev, members=admitted, founding=founding)
    founding["renounced"] = True
    script.council("ab", "channel", "g", seq=2, prev=prev, members=founders, founding=founding)


def scripts() -> Iterator[bytes]:
    for write in (edits, pins, comments, kinds, moderated, closed, council, council_that_forks):
        script = Script()
        write(script)
        yield script.octets()
