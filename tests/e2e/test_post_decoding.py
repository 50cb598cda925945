"""What is typed is what is sent, in any charset, encoding and MIME structure."""

import base64
import quopri
import random
from contextlib import ExitStack
from email.header import Header
from email.mime.text import MIMEText

import pytest

from harness import ADA, BO, Leaf, Node
from harness.posting import adopt, queue, source, text_of
from harness.reader import Service

GROUP = BO.manifest("dk.snak")
ROOT = BO.post(GROUP, "Rod")
OTHER = BO.post(GROUP, "Anden")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decoding")
    with ExitStack() as stack:
        node = stack.enter_context(Node(folder / "node"))
        node.load(BO.ripe(), GROUP, ROOT, OTHER)
        leaf = stack.enter_context(Leaf(folder / "leaf"))
        leaf.configure(node, name="Ada")
        adopt(leaf, ADA).pull()
        yield leaf, node


@pytest.fixture
def leaf(world):
    yield world[0]
    for draft in queue(world[0]):
        world[0].ctl("queue", "drop", draft["number"])


def shown(leaf, raw):
    number = leaf.ctl("post", "--json", "--allow", "signature", input=raw).json["number"]
    return leaf.ctl("queue", "show", number).out


def raw(subject=b"Hej", body=b"Hej.\n", charset="utf-8", transfer="8bit"):
    head = f"Newsgroups: {GROUP.group}\nContent-Type: text/plain; charset={charset}\n"
    head += f"Content-Transfer-Encoding: {transfer}\nSubject: "
    return head.encode() + subject + b"\n\n" + body


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("=?utf-8?B?0JPQtNC1INC60YPQv9C40YLRjA==?= =?utf-8?B?INGB0LjQtNGA?=", "Где купить сидр"),
        ("=?utf-8?B?0A==?=\n\t=?UTF-8?Q?=93?=", "Г"),
        ("=?utf-8?B?w6U?= og =?l1?q?=f8_l?=.", "å og ø l."),
        ("Re:=?utf-8*da?Q?=C3=A5?==?koi8-r?Q?=E7?=", "Re:åГ"),
        ("=?iso-8859-1?Q?it=92s_=805?=", "it’s €5"),
        ("=?utf-16?B?//7lAA==?= =?utf-16?B?/v8A+A==?=", "åø"),
        ("=?utf-7?Q?+AOU?= =?utf-7?Q?b?=", "åb"),
        ("=?utf-8?Q?=3D=3Fl1=3FQ=3Fa=3F=3D?=", "=?l1?Q?a?="),
        ("is a =? b ?= c, or =?x?= or =?l1?Q?d", "is a =? b ?= c, or =?x?= or =?l1?Q?d"),
        ("two  spaces\n and a fold", "two  spaces and a fold"),
    ],
)
def test_encoded_words(leaf, written, meant):
    text = shown(leaf, raw(written.encode()))
    assert queue(leaf)[-1]["subject"] == meant
    # A subject that would be decoded a second time is shown encoded, so that "post" takes it back.
    assert text == source(GROUP, Subject=meant) or "=?" in meant


NAMES_OF_ASCII = ["us-ascii", "ASCII", "ANSI_X3.4-1968", "646", "ISO646-US", "csASCII", "IBM367"]


@pytest.mark.parametrize(
    ("label", "octets", "meant"),
    [
        ("ISO-8859-1", b"\x92\x80", "\u2019€"),
        *((name, "blå".encode(), "blå") for name in NAMES_OF_ASCII),
        ("latin5", b"\xfd\x80", "\u0131€"),
        ("TIS-620", b"\xa1\x85", "ก…"),
        ("Shift_JIS", b"~\\\x95\x5c\x87\x40", "~\\表①"),
        ("x-sjis", b"\xb1", "ｱ"),
        ("EUC-JP", b"~\\\xad\xa1", "~\\①"),
        ("ISO-2022-JP", b"\x1b$BF|\x1b(I1\x1b(B~", "日ｱ~"),
        ("GB2312", b"\xe9\x46\x80", "镕€"),
        ("ks_c_5601-1987", b"\x8c\x63\\", "똠\\"),
        ("Big5", b"\xa3\xe1\xa1\xe3", "€\uff5e"),
        ("ISO-8859-8-I", b"\xf9", "ש"),
        ("windows-1255", b"\xe1\xcc", "\u05d1\u05bc"),
        ("KOI8-U", b"\xa4", "є"),
        ("ISO-8859-2", b"\xb3", "ł"),
        ("cp850", b"\x9b", "ø"),
    ],
)
def test_labels_are_read_as_browsers_read_them(leaf, label, octets, meant):
    expected = source(GROUP, meant + "\n", Subject=meant)
    word = f"=?{label}?B?{base64.b64encode(octets).decode()}?=".encode()
    assert shown(leaf, raw(word, octets + b"\n", label)) == expected
    assert shown(leaf, raw(octets, octets + b"\n", label)) == expected


def test_base64_in_several_runs(leaf):
    body = b"".join(base64.encodebytes(line) for line in (b"En.\n", b"Tre tre.\n", b"Slut\n"))
    assert shown(leaf, raw(body=body, transfer="base64")) == source(GROUP, "En.\nTre tre.\nSlut\n")


def test_quoted_printable_keeps_what_is_no_escape(leaf):
    body = b"a =3d b= \r\n_c = d=zz\n-- \nx"
    expected = source(GROUP, "a = b_c = d=zz\n-- \nx\n")
    assert shown(leaf, raw(body=body, transfer="Quoted-Printable")) == expected


def multipart(kind, *parts, boundary="b"):
    head = f'Content-Type: multipart/{kind}; boundary="{boundary}"\n\nThis is MIME.\n'
    return head + "".join(f"--{boundary}\n{part}\n" for part in parts) + f"--{boundary}--\n"


HEAD = f"Newsgroups: {GROUP.group}\nSubject: Hej\n"
LATIN = "Content-Type: text/plain; charset=l1\nContent-Transfer-Encoding: quoted-printable\n\n"
SIGNATURE = "Content-Type: application/pgp-signature\nContent-Disposition: attachment\n\nSIG"
KEY = "Content-Type: application/pgp-keys\nContent-Disposition: attachment\n\nKEY"
WORDS = LATIN + "Bl=E5.\n--bc\n"
STRUCTURES = {
    "OpenPGP": multipart("signed", WORDS, SIGNATURE),
    "S/MIME": multipart("signed", WORDS, "Content-Type: application/pkcs7-signature\n\nSIG"),
    "Thunderbird's": multipart(
        "signed",
        "From: <ada@host.example>\n"
        + multipart("mixed", multipart("mixed", WORDS, KEY, boundary="d"), boundary="c"),
        SIGNATURE,
    ),
    "two texts": multipart("mixed", LATIN + "Bl=E5.", "\n--bc"),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", STRUCTURES)
def test_the_text_is_taken_from_its_parts(leaf, name, newline):
    written = (HEAD + STRUCTURES[name]).replace("\n", newline)
    assert shown(leaf, written) == source(GROUP, "Blå.\n--bc\n")


def nested(depth):
    return multipart("mixed", nested(depth - 1), boundary=f"n{depth}") if depth else "\nHej"


REFUSED = {
    "its Subject is not text in utf-8": raw(b"=?utf-8?Q?bl=E5?="),
    "its Subject is not text in UTF-8": raw(b"bl\xe5", charset='""'),
    "its Subject is not text in klingon": raw(b"=?klingon?Q?a?="),
    "its Subject is not text in l1": raw(b"=?l1?Q?a=00b?="),
    "its Subject has an encoded word that is not base64": raw(b"=?utf-8?B?w6U*?="),
    "its Subject has the control character U+202E": raw("a\u202eb".encode()),
    "it is not text in ISO-8859-15": raw(body=b"it\x92s\n", charset="ISO-8859-15"),
    "it is not text in Shift_JIS": raw(body=b"\x95", charset="Shift_JIS"),
    "it is not text in cp850//IGNORE": raw(charset='"cp850//IGNORE"'),
    "says base64, but has other text": raw(body=b"SGVq\n-- \nAda\n", transfer="base64"),
    "it is not text in us-ascii": raw(body=b"\x93x\x94\n", charset="us-ascii"),
    "is cut off": HEAD + multipart("mixed", "\nHej").removesuffix("--b--\n"),
    "line 7 is no header": HEAD + multipart("mixed", "Hej\n\nmed dig"),
    "its parts are too large, at": HEAD + multipart("mixed", *["\n"] * 100_000),
    "has no parts": HEAD + "Content-Type: multipart/signed; boundary=b\n\nHej\n",
    "text after its last part": HEAD + multipart("mixed", "\nHej") + "PS.\n",
    "your reader has encrypted it": HEAD + multipart("encrypted", "\nx", "\ny"),
    "it is HTML": HEAD + multipart("signed", "Content-Type: text/html\n\nx", SIGNATURE),
    "nested over 8 deep": HEAD + nested(9),
    "headers of its parts are too large": HEAD + multipart("mixed", *[LATIN] * 1000),
    "name no Unseenet article": source(GROUP, In_Reply_To="<1@host.example>"),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_decoded_is_refused(leaf, reason):
    assert reason in leaf.ctl("post", input=REFUSED[reason], status=65).err


@pytest.mark.parametrize(
    "headers",
    [
        {"In_Reply_To": ROOT.id},
        {"In_Reply_To": f"Bo's message of today {ROOT.id} (Bo)", "References": ""},
        {"In_Reply_To": ROOT.id, "References": OTHER.id},
        {"In_Reply_To": "<1@host.example>", "References": ROOT.id},
    ],
)
def test_in_reply_to_names_the_parent(leaf, headers):
    assert shown(leaf, source(GROUP, **headers)) == source(GROUP, References=ROOT.id)


@pytest.mark.parametrize(
    ("headers", "kept"),
    [
        ({"User_Agent": "Mozilla Thunderbird"}, False),
        ({"X_Mailer": "Microsoft Outlook 16.0"}, False),
        ({"Message_ID": "<0f8fad5b-d9cb-469f-a165-70867728950e@host.example>"}, False),
        ({"User_Agent": "slrn/1.0.3 (Linux)"}, True),
        ({"Message_ID": "<87x.fsf@host.example>"}, True),
    ],
)
def test_a_language_that_the_reader_added_is_dropped(leaf, headers, kept):
    draft = shown(leaf, source(GROUP, Content_Language="da-DK", **headers))
    assert draft == source(GROUP, Content_Language="da" if kept else None)


# Letters of a script, and its charsets as (label, the codec of a reader that writes that label).
SCRIPTS = [
    (
        "æøåÆØÅéüßñç",
        [("ISO-8859-1", "latin-1"), ("ISO-8859-15", "iso8859-15"), ("macintosh", "mac-roman")],
    ),
    (
        "œ€“”…é",
        [
            ("ISO-8859-1", "cp1252"),
            ("windows-1252", "cp1252"),
            ("ISO-8859-15", "cp1252 mislabelled"),
        ],
    ),
    ("łżźćęąšřěůőű", [("ISO-8859-2", "iso8859-2"), ("windows-1250", "cp1250")]),
    ("ğşİçöü", [("ISO-8859-9", "iso8859-9"), ("windows-1254", "cp1254")]),
    ("āčēģīķļņūė", [("ISO-8859-13", "iso8859-13"), ("windows-1257", "cp1257")]),
    (
        "ГдёжзийЩЪыэюя",
        [
            ("KOI8-R", "koi8-r"),
            ("windows-1251", "cp1251"),
            ("ISO-8859-5", "iso8859-5"),
            ("IBM866", "cp866"),
        ],
    ),
    ("їєґЇЄжщ", [("KOI8-U", "koi8-u"), ("windows-1251", "cp1251")]),
    ("ΔΩλξπςάέώ", [("ISO-8859-7", "iso8859-7"), ("windows-1253", "cp1253")]),
    ("אבגדשתםץ", [("ISO-8859-8-I", "iso8859-8"), ("windows-1255", "cp1255")]),
    ("בשת\u05bc\u05c1\u05b8", [("windows-1255", "cp1255")]),
    ("بتثجشعغى؟", [("ISO-8859-6", "iso8859-6"), ("windows-1256", "cp1256")]),
    ("پچژگ\u200c\u200f", [("windows-1256", "cp1256")]),
    ("ăâđêôơư\u0301\u0323", [("windows-1258", "cp1258")]),
    ("กขคงจ\u0e31\u0e48เแไ", [("TIS-620", "tis-620"), ("windows-874", "cp874")]),
    (
        "日本語表能ソひらがなカタ、。「」",
        [("Shift_JIS", "cp932"), ("EUC-JP", "euc-jp"), ("ISO-2022-JP", "iso2022-jp")],
    ),
    ("①髙ｱｲｳ\uff5e", [("Shift_JIS", "cp932")]),
    ("简体中文汉字。《》", [("GB2312", "gb2312"), ("GBK", "gbk"), ("GB18030", "gb18030")]),
    ("镕喆們", [("GB2312", "gbk")]),
    ("繁體中文許功蓋。€", [("Big5", "cp950")]),
    ("한국어글말", [("EUC-KR", "euc-kr"), ("ks_c_5601-1987", "cp949")]),
    ("똠햏뷁", [("EUC-KR", "cp949")]),
    ("हिन्दीதமிழ்ქართአማ😀👍🏽𝄞\u200d", [("GB18030", "gb18030"), ("UTF-7", "utf-7")]),
]
ASCII = "abXY09~\\_=?.,()\"'"


def words(rng, letters, count):
    made = ["".join(rng.choices(letters * 9 + ASCII, k=rng.randint(1, 9))) for _ in range(count)]
    return " ".join(made).replace("=?", "=-")


def word(label, octets, style):
    text = base64.b64encode(octets).decode()
    if style == "Q":
        plain = bytes(range(48, 58)) + bytes(range(97, 123))
        text = "".join(chr(o) if o in plain else "_" if o == 32 else f"={o:02X}" for o in octets)
    return f"=?{label}?{style}?{text}?=".encode()


def pieces(rng, whole):
    cuts = sorted(rng.sample(range(1, len(whole)), min(len(whole) - 1, rng.randint(0, 5))))
    return [whole[a:b] for a, b in zip([0, *cuts], [*cuts, len(whole)], strict=True)]


def encode_subject(rng, subject, label, codec):
    """Readers cut between characters or between octets, or encode only the words that need it."""
    style = rng.choice(["B", "Q"])
    way = rng.choice(["characters", "octets", "from a word on", "UTF-8"])
    if way == "UTF-8":
        return subject.encode()
    if way == "octets" and label != "UTF-7":
        return b"\n ".join(word(label, p, style) for p in pieces(rng, subject.encode(codec)))
    plain = "Re: " if way == "from a word on" and subject.startswith("Re: ") else ""
    rest = pieces(rng, subject.removeprefix(plain))
    fold = rng.choice([b" ", b"\n ", b"\n\t"])
    return plain.encode() + fold.join(word(label, p.encode(codec), style) for p in rest)


def flow(rng, text, delete_space):
    """RFC 3676: breaks after spaces, or with DelSp anywhere."""
    lines = []
    for line in text.splitlines():
        parts = pieces(rng, line) if delete_space else line.split(" ")
        parts = [part + " " for part in parts[:-1]] + parts[-1:]
        lines += [" " + part if part.startswith(" ") else part for part in parts]
    return "".join(line + "\n" for line in lines)


def encode_post(rng, subject, text, label, codec):
    flowed = rng.choice(["", "", "; format=flowed", "; format=flowed; delsp=yes"])
    octets = (flow(rng, text, "delsp" in flowed) if flowed else text).encode(codec)
    transfer, body = rng.choice(
        [
            ("8bit", octets),
            ("quoted-printable", quopri.encodestring(octets)),
            ("base64", base64.encodebytes(octets)),
            ("base64", b"".join(base64.encodebytes(piece) for piece in pieces(rng, octets))),
        ]
    )
    part = f"Content-Type: text/plain; charset={label}{flowed}\n"
    part = f"{part}Content-Transfer-Encoding: {transfer}\n\n".encode() + body
    if rng.random() < 0.2:
        before, after = multipart("signed", "\0", SIGNATURE).encode().split(b"\0")
        part = before + part + after
    head = f"Newsgroups: {GROUP.group}\nSubject: ".encode()
    return head + encode_subject(rng, subject, label, codec) + b"\n" + part


def by_the_library(subject, text):
    message = MIMEText(text, _charset="utf-8")
    message["Newsgroups"], message["Subject"] = GROUP.group, Header(subject, "utf-8")
    return message.as_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_text_in_any_script_and_encoding_reaches_the_node_unchanged(leaf, world, stack, seed):
    rng = random.Random(seed)
    reader = stack.enter_context(Service(leaf)).connect()
    typed = []
    for letters, charsets in SCRIPTS:
        for label, codec in [*charsets, ("UTF-8", "utf-8"), ("UTF-8", "library")]:
            subject = rng.choice(["", "Re: "]) + words(rng, letters, rng.randint(2, 12))
            text = "".join(words(rng, letters, rng.randint(2, 20)) + "\n" for _ in range(3))
            if codec.endswith("mislabelled"):
                reply = reader.post(encode_post(rng, subject, letters + "\n", label, "cp1252"))
                assert (reply.code, f"is not text in {label}" in reply.text) == (441, True), reply
                continue
            if codec == "library":
                written = by_the_library(subject, text)
            else:
                written = encode_post(rng, subject, text, label, codec)
            assert reader.post(written).code == 240, written
            typed.append((subject, text, written))
    sent = leaf.push().json["drafts"]
    held = {article.id: article for article in world[1].articles()}
    for draft, (subject, text, written) in zip(sent, typed, strict=True):
        article = held[draft["id"]]
        assert (article.header("Subject"), text_of(article)) == (subject, text), written
