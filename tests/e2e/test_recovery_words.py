"""Recovery words as the official client prints them, and as people copy them."""

import hashlib
import random
import re

import pytest

from harness import ADA, SOURCE

LIST = re.findall(r'"([a-z]+)"', (SOURCE / "src/identity/word_list.inc").read_text())


def words_of(seed):
    """UN-RFC 0050 section 4.1"""
    number = int.from_bytes(seed + hashlib.sha256(seed).digest()[:1])
    return [LIST[number >> 11 * (23 - place) & 2047] for place in range(24)]


def passes_the_check(words):
    number = sum(LIST.index(word) << 11 * (23 - place) for place, word in enumerate(words))
    return words_of((number >> 8).to_bytes(32)) == words


def columns(words, count=2, form="{n:>2}. {word:<10}", between=" "):
    cells = [form.format(n=n, word=word) for n, word in enumerate(words, 1)]
    return "".join(between.join(cells[row :: 24 // count]) + "\n" for row in range(24 // count))


def lines_of(words, count):
    return "".join(" ".join(words[at : at + count]) + "\n" for at in range(0, 24, count))


WORDS = words_of(bytes.fromhex(ADA.seed))
HEADING = f"Unseenet recovery words\n\nName: Ada\nFingerprint: {ADA.fingerprint}\n2026-10-12\n"
PROSE = (
    "\nKeep this safe.\n\nTo restore:\n1. Install the client.\n2. Type the 24 words, in order.\n"
)
PAGES = {
    "two columns": columns(WORDS),
    "a whole page": HEADING + columns(WORDS) + PROSE,
    "a heading of listed words": "Secret\n" + columns(WORDS, 3, "{n}) {word}") + "Keep this safe\n",
    "a table": "| No. | Word |\n|---|---|\n" + columns(WORDS, 4, "{n} | {word}", " | "),
    "a spreadsheet": "number;word\n" + columns(WORDS, 2, '{n};"{word}"', ";"),
    "a grid copied from a screen": columns(WORDS, 2, "{n}.\n{word}", "\n"),
    "a terminal's log": columns(WORDS, 2, "\x1b[2m{n}.\x1b[0m \x1b[1;32m{word}\x1b[0m"),
    "labels": columns(WORDS, 1, "Word {n}: {word}"),
    "an old Mac": (HEADING + columns(WORDS, 2, "{n}:\u00a0{word}")).replace("\n", "\r"),
    "Latin-1": ("Gendannelsesord på papir\n" + columns(WORDS)).encode("latin-1"),
    "one line in a page": HEADING + "\nWords: " + " ".join(WORDS) + "\n" + PROSE,
    "lines in a page": "My key\n" + lines_of(WORDS, 6) + PROSE,
    "a remark after one line": " ".join(WORDS) + " (Åses nøgle, 2026) ✅\n",
    "a remark after one of the lines": lines_of(WORDS, 6).replace("\n", " <- blurred\n", 1),
    "a remark after a numbered word": HEADING + columns(WORDS, 1).replace("\n", "(smudged)\n", 3),
    "numbered lines": "".join(f"{n + 1}. {' '.join(WORDS[8 * n :][:8])}\n" for n in range(3)),
}


def imported(leaf, text):
    return leaf.ctl("key", "import", "--json", "-", input=text).json["key"]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_of_words_gives_the_key(leaf, name):
    assert imported(leaf, PAGES[name]) == ADA.key


def test_columns_whose_lines_also_pass_the_check_never_give_another_key(leaf):
    draw = random.Random(1)
    while True:
        seed = draw.randbytes(32)
        bare = columns(words_of(seed), form="{word}")
        if passes_the_check(bare.split()):
            break
    assert "down the columns" in leaf.ctl("key", "import", "-", input=bare, status=65).err
    imported(leaf, columns(words_of(seed)))
    assert leaf.ctl("key", "export").out.strip() == seed.hex()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADING + columns([*WORDS[:14], "qqqq", *WORDS[15:]]), "word 15 is not in the list"),
        (columns(WORDS).replace("14.", "13."), "two recovery words have the number 13"),
        (columns(WORDS, 1).replace(f" 7. {WORDS[6]}", ""), "word 7 is missing"),
        (columns(WORDS) + "\n" + columns(words_of(bytes(32))), "two recovery words have"),
        (columns(WORDS, form="{word}"), "down the columns"),
        (" ".join([*WORDS[:23], "qqqq"]), "word 24 is not in the list"),
        (" \n", "it is empty"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_faulty_page_is_refused_with_the_place(leaf, text, cause):
    assert cause in leaf.ctl("key", "import", "-", input=text, status=65).err


@pytest.mark.parametrize("seed", [ADA.seed, "80" * 32])
def test_export_prints_the_words_numbered(leaf, seed):
    imported(leaf, seed)
    words = words_of(bytes.fromhex(seed))
    assert leaf.ctl("key", "export", "--words").out == columns(words, 1, "{n}. {word}")
    assert leaf.ctl("key", "export", "--words", "--json").json == {"words": words}
    leaf.ctl("key", "show", "--words", status=64)
