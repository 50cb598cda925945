"""Writes what each target starts from to FOLDER/seeds, and a leaf's to FOLDER/articles."""

import base64
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from scripts import scripts

from harness import ADA, BO, VECTORS, Article, onion
from harness.files import drawing, picture
from harness.wire import block

GROUP = b"dk.snak@3ddbjtu35xw3l5o7"
LONGEST = 8192


def vector_articles() -> Iterator[bytes]:
    for path in sorted((VECTORS / "verdicts").glob("*.json")):
        for scenario in json.loads(path.read_text()):
            for entry in scenario["articles"]:
                text = entry.get("raw")
                yield base64.b64decode(entry["raw_base64"]) if text is None else text.encode()


def manifests(articles: list[bytes]) -> Iterator[bytes]:
    for raw in articles:
        head, _, body = raw.partition(b"\r\n\r\n")
        if b"\nControl: manifest" in head:
            yield head.partition(b"Newsgroups: ")[2].partition(b"\r")[0] + b"\n" + body


def replies(articles: list[bytes]) -> Iterator[bytes]:
    for number, raw in enumerate(articles[::40]):
        choices = bytes([255 - 9 * number % 256, number])
        yield choices + b"430 gone\r\n220 0 <id>\r\n" + block(raw + b".\r\n..\r\n") + b"400\n"


def reports(post: Article) -> Iterator[bytes]:
    entry = {"id": post.id, "group": post.group, "reason": "spam", "labels": ["gore", "film"]}
    key = {"key": BO.key, "reason": "flood", "until": "1970-06-01T00:00:00Z"}
    for choice in (b"\0", b"\1"):
        yield choice + json.dumps({"v": 1, "posts": [entry], "keys": [key]}).encode()


def forms() -> Iterator[bytes]:
    vectors = json.loads((VECTORS / "vdf.json").read_text())
    for entry in vectors["forms"] + vectors["odd_encodings"]:
        yield bytes.fromhex(entry["bytes"]) + b"walk"


def markdown() -> Iterator[bytes]:
    yield b"a|b\n-|:-:\n`c`|[d](e) &amp; :tada:\n"
    yield b"> - *a* __b__\n>\n>       c\n\n```c\n\tx\n```\n# h\n1. ![a](b) <http://c>\n\n-- \ns\n"
    yield ('[a]: b "c"\n\n[a] ' + "日本語 ord " * 30).encode()


def files() -> Iterator[bytes]:
    yield from (picture(format, comment=b"x") for format in ("JPEG", "PNG", "GIF", "WEBP"))
    yield from (
        picture(format, save_all=True, append_images=[drawing().rotate(180)])
        for format in ("PNG", "GIF", "WEBP")
    )
    yield "../blå bær.JPEG".encode()


def wildmats() -> Iterator[bytes]:
    for wildmat in ("*,!ripe@*,!state@*", "dk.*,!dk.s?ak@*,dk.[a-t]nak@*", "[!]a-]*æ,!*7,d*"):
        for room in (b"\x08", b"\xf0"):
            yield room + GROUP + b"\n" + wildmat.encode()


def cursors() -> Iterator[bytes]:
    entry = "{} 18446744073709551615 7 20261225203000 20240229000000 \n"
    addresses = ("test:127.0.0.1:119", "tls:[::1]:563")
    yield ("unseen-cursor 1\n" + "".join(map(entry.format, addresses))).encode()


def configs() -> Iterator[bytes]:
    yield (
        '[leaf]\ngroups = dk.*, !dk.test@* ; why\nkeep = "*"\nretention_days = 90\nmin_pow = 18\n'
        "min_ripe = -\nproxy = socks5h://[::1]:1080\ntimeout = 120\nname = Søren # Ærø\n"
        "bootstrap = https://example.invalid/nodes.json\npassphrase_file = ~/secret\n"
        f"[peer one]\naddress = onion:{onion('one')}:119\nkey = {ADA.key}\npush = stream\n"
        "[Peer two]\naddress = tls:example.invalid\nproxy = none\nca_file = ca.pem\ngroups = *\n"
    ).encode()


def node_lists() -> Iterator[bytes]:
    nodes = [
        {
            "name": "one",
            "address": f"onion:{onion('one')}:119",
            "node_key": ADA.key,
            "description": "Æ",
        },
        {"name": "two", "address": "tls:example.invalid:563"},
        {"name": "three", "addresses": [onion("two")], "address": "test:127.0.0.1:119"},
    ]
    yield json.dumps({"v": 1, "updated": "2026-12-25", "nodes": nodes}).encode()
    yield json.dumps(
        {"carries": {"groups": ["dk.*", "comp.*"]}, "policy": {"excludes": "dk.t*@*"}}
    ).encode()


def batches(articles: list[bytes]) -> Iterator[bytes]:
    for number, raw in enumerate(articles[::80]):
        batch = b"".join(b"#! rnews %d\n%s" % (len(text), text) for text in (raw, b"a\r\n", raw))
        yield bytes([number]) + batch
        yield bytes([number]) + batch.replace(b"\r\n", b"\n")


def conversation() -> list[Article]:
    group = ADA.manifest("dk.snak", reactions="any", title="Snak på dansk")
    root = ADA.post(group, "Rødgrød 日本", ".\nMed fløde.\n")
    reply = BO.reply(root)
    later = [BO.react(root), ADA.pin(root), BO.edit(reply)]
    return [ADA.ripe(), BO.ripe(), group, root, reply, *later]


def commands(root: Article) -> Iterator[bytes]:
    lines = [
        "CAPABILITIES", "MODE READER", "HELP", "DATE", "LIST", "LIST ACTIVE dk.*,!x?",
        "LIST NEWSGROUPS *", "LIST ACTIVE.TIMES", "LIST OVERVIEW.FMT", "LIST HEADERS MSGID",
        f"LISTGROUP {root.group} 1-", "ARTICLE 2", f"HEAD {root.id}", "BODY",
        "OVER 1-9", f"OVER {root.id}", "XOVER 2-", "HDR :bytes 1-", "XHDR Subject 2",
        "XPAT From 1- *[Aa]da*", "NEWNEWS * 20200101 000000 GMT", "NEWGROUPS 200101 000000",
        "AUTHINFO USER a\r\nAUTHINFO PASS b c", "POST\r\nSubject: a\r\n\r\n..\r\n.",
        "STAT 1\r\nNEXT\r\nLAST", "GET / HTTP/1.1",
    ]  # fmt: skip
    for number, line in enumerate(lines):
        yield bytes([number]) + f"GROUP {root.group}\r\n{line}\r\nQUIT\r\n".encode()


def drafts(root: Article) -> Iterator[bytes]:
    start = f"From: Me <login@host.invalid>\nUser-Agent: tin\nNewsgroups: {root.group}\n"
    plain = "Subject: a\nContent-Type: text/plain; "
    for rest in (
        "Subject: =?iso-8859-1?q?R=F8d?=\nKeywords: C++, #Øl\nContent-Language: en-US\n\nHej\n",
        f"Subject: Re: a\nReferences: {root.id}\n\nlogin@host.invalid wrote:\n> a\n\n👍\n-- \nMe\n",
        f"Subject: a\nSupersedes: {root.id}\n\nb\n",
        f"Subject: cmsg\nControl: cancel {root.id}\n\n",
        plain + "format=flowed; delsp=yes\n\n> a \n> b\nc \nd\n",
        plain + "charset=latin1\nContent-Transfer-Encoding: quoted-printable\n\nr=F8d=\n\n",
        plain + "charset=utf-16\nContent-Transfer-Encoding: base64\n\n//5hAA==\n",
        "Subject: a\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\na\n--b--\n",
    ):
        yield (start + rest).encode()


def inner_articles(root: Article) -> Iterator[bytes]:
    signed = (
        f"Sender-Key: {root.header('Author-Key')}\nSender-Signature: {root.header('Signature')}"
    )
    for headers in (
        "From: \nSubject: Hej\nMessage-Kind: post",
        f"From: Bo\nSubject: Hej\nReply-Inbox: inbox@{'a' * 16}\n{signed}",
        f"Message-Kind: reaction\nReaction: 👍\nReferences: {root.id}\nSupersedes: {root.id}",
    ):
        yield f"{headers}\n\nText\n".replace("\n", "\r\n").encode()
    yield root.raw


def write(folder: Path, inputs: Iterable[bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, octets in enumerate(inputs):
        (folder / f"{number:04}").write_bytes(octets)


def main(folder: Path) -> None:
    articles = [raw for raw in vector_articles() if len(raw) <= LONGEST]
    held = conversation()
    root = next(article for article in held if article.header("Subject"))
    write(folder / "articles", (article.raw for article in held))
    seeds = {
        "article": articles,
        "command": commands(root),
        "config": configs(),
        "cursor": cursors(),
        "draft": drafts(root),
        "form": forms(),
        "inner": inner_articles(root),
        "manifest": manifests(articles),
        "nodes": node_lists(),
        "reply": replies(articles),
        "report": reports(root),
        "rnews": batches(articles),
        "file": files(),
        "markdown": markdown(),
        "signed": scripts(),
        "wildmat": wildmats(),
    }
    for target, inputs in seeds.items():
        write(folder / "seeds" / target, inputs)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
