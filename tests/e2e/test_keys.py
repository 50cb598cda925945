"""unseen-ctl key: making, showing, importing and exporting keys, and passphrases."""

import json
import os
import signal
import unicodedata

import pytest
from nacl.pwhash import argon2id
from nacl.secret import SecretBox
from unseenet.core import crypto, encoding, vault

from harness import ADA, BO
from harness.leaf import PASSPHRASE
from harness.terminal import at_terminal


def shown(leaf, *options):
    return leaf.ctl("key", "show", "--json", *options).json


def take(leaf, author, *options, **how):
    return leaf.ctl("key", "import", "-", *options, input=author.seed, **how)


def exported(leaf, *options, **how):
    return leaf.ctl("key", "export", *options, **how).out.strip()


def official_vault(leaf, passphrase=PASSPHRASE):
    data = {
        "v": 1,
        "identities": {author.name: {"seed": author.seed, "display": "X"} for author in (ADA, BO)},
        "default_identity": ADA.name,
        "ripening": {ADA.key: {"segments": ADA.chain.to_manifest()["segments"], "published": 0}},
        "notes": ["\0", 10**30],
    }
    path = leaf.home / "unseenet.vault"
    path.write_bytes(vault.seal(json.dumps(data).encode(), passphrase, ops=1, mem=8192))
    return path


def test_new_keys_are_private_and_shown_without_a_passphrase(leaf):
    author = leaf.ctl("key", "new").out.split()[0]
    node = leaf.ctl("key", "new", "--node").out.strip()
    seed = bytes.fromhex(exported(leaf))
    identity = crypto.Identity.from_seed(seed)
    assert identity.key_text == author != node
    assert crypto.Identity.from_seed(bytes.fromhex(exported(leaf, "--node"))).key_text == node

    for path in (leaf.state, *leaf.state.rglob("*")):
        assert path.stat().st_mode & 0o077 == 0
    stored = (leaf.state / "keys" / "author.key").read_bytes()
    assert seed.hex().encode() not in stored
    sealed = encoding.b64decode(json.loads(stored)["vault"])
    assert seed not in sealed
    assert vault.unseal(sealed, PASSPHRASE) == seed

    leaf.passphrase_file.unlink()
    assert leaf.ctl("key", "show", "--node").out == node + "\n"
    assert shown(leaf) == {
        "key": author,
        "fingerprint": crypto.fingerprint(identity.public_key),
        "level": None,
        "iterations": 0,
    }


def test_a_key_is_never_overwritten(leaf):
    take(leaf, ADA)
    assert "never overwritten" in leaf.ctl("key", "new", status=65).err
    take(leaf, BO, status=65)
    take(leaf, ADA)
    assert exported(leaf) == ADA.seed


def test_a_missing_key_says_how_to_make_it(leaf):
    assert '"unseen-ctl key new --node"' in leaf.ctl("key", "show", "--node", status=78).err
    assert not leaf.state.exists()


@pytest.mark.parametrize(
    "arguments", [(), ("make",), ("import",), ("show", "x"), ("new", "--identity", "x")]
)
def test_wrong_usage(leaf, arguments):
    leaf.ctl("key", *arguments, status=64)


def test_a_wrong_passphrase_opens_nothing_and_makes_no_second_key(leaf):
    take(leaf, ADA)
    leaf.passphrase_file.write_text("another")
    assert exported(leaf, status=77) == ""
    assert "same passphrase" in leaf.ctl("key", "new", "--node", status=77).err
    leaf.ctl("key", "show", "--node", status=78)


def test_passphrase_files_as_people_save_them(leaf):
    word = "blåbær på én gang"
    leaf.passphrase_file.write_text(word)
    take(leaf, ADA)
    for text in (
        f"\ufeff{word}\r\n",
        f"\n  {word} \n\nlogin: me\n",
        unicodedata.normalize("NFD", word) + "\n",
    ):
        leaf.passphrase_file.write_bytes(text.encode())
        assert exported(leaf) == ADA.seed
    for octets, cause in (
        (word.encode("latin-1"), "not UTF-8"),
        (word.encode("utf-16"), "not UTF-8"),
        (b" \r\n", "empty"),
        (b"x" * 5000, "longer than 1024"),
    ):
        leaf.passphrase_file.write_bytes(octets)
        assert cause in leaf.ctl("key", "export", status=78).err


def test_the_sources_of_the_passphrase_in_their_order(leaf):
    take(leaf, ADA)
    credentials = {"CREDENTIALS_DIRECTORY": str(leaf.home)}
    leaf.configure(passphrase_command="false")
    assert exported(leaf) == ADA.seed
    leaf.configure(passphrase_file=None, passphrase_command="echo wrong")
    exported(leaf, env=credentials, status=77)
    leaf.configure(passphrase_file=None, passphrase_command="cat passphrase")
    assert exported(leaf) == ADA.seed
    leaf.configure(passphrase_file=None, passphrase_command=f"echo {PASSPHRASE} && false")
    failure = leaf.ctl("key", "export", status=78).err
    assert "passphrase_command" in failure
    assert PASSPHRASE not in failure
    leaf.configure(passphrase_file=None)
    assert exported(leaf, env=credentials) == ADA.seed
    assert "set passphrase_file" in leaf.ctl("key", "export", status=78).err


def test_a_new_passphrase_is_typed_twice_and_unseen(leaf):
    leaf.configure(passphrase_file=None)
    first = ("New passphrase: ", PASSPHRASE + "\n")
    assert at_terminal(leaf, ["key", "new"], [first, ("again: ", "slip\n")])[0] == 77
    status, _, echo = at_terminal(leaf, ["key", "new"], [first, ("again: ", "co\x03")])
    assert (status, echo) == (-signal.SIGINT, True)
    status, screen, echo = at_terminal(leaf, ["key", "new"], [first, ("again: ", first[1])])
    assert (status, echo) == (0, True)
    assert PASSPHRASE not in screen
    leaf.configure()
    assert len(exported(leaf)) == 64


@pytest.mark.parametrize(
    "text", [f"\ufeff{ADA.seed.upper()}\r\n", f" {ADA.seed[:60]}\n{ADA.seed[60:]}\n\n"]
)
def test_seeds_as_people_save_them(leaf, text):
    (leaf.home / "seed").write_bytes(text.encode())
    leaf.ctl("key", "import", "seed", "--node")
    assert shown(leaf, "--node")["key"] == ADA.key


def test_what_is_no_seed_is_refused_and_not_quoted(leaf):
    for text in ("", ADA.seed[:-1], ADA.seed + "0", ADA.key, ADA.seed.encode("utf-16")):
        failure = leaf.ctl("key", "import", "-", input=text, status=65).err
        assert "cannot import standard input" in failure
        assert ADA.seed[:16] not in failure
    assert "No such file" in leaf.ctl("key", "import", "nowhere", status=65).err
    leaf.ctl("key", "show", status=78)


def test_the_official_vault_gives_its_default_key_and_chain(leaf):
    leaf.ctl("key", "import", official_vault(leaf))
    assert (shown(leaf)["level"], exported(leaf)) == (0, ADA.seed)


def test_another_identity_of_a_vault_with_its_own_passphrase(leaf):
    path = official_vault(leaf, " theirs ")
    leaf.ctl("key", "import", path, status=77)
    (leaf.home / "theirs").write_text(" theirs \n")
    command = ("key", "import", path, "--vault-passphrase-file", "theirs", "--identity")
    assert f"{ADA.name}, {BO.name}" in leaf.ctl(*command, "nobody", status=65).err
    leaf.ctl(*command, BO.name)
    assert (shown(leaf)["level"], exported(leaf)) == (None, BO.seed)


def test_the_terminal_is_asked_for_a_vault_that_our_passphrase_does_not_open(leaf):
    command = ["key", "import", official_vault(leaf, "theirs")]
    assert at_terminal(leaf, command, [("of the vault: ", "theirs\n")])[0] == 0
    assert exported(leaf) == ADA.seed


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 2}, "newer"), ({"key": BO.key}, "damaged"), ({"vault": "AAAA"}, "not a vault")],
)
def test_a_newer_or_damaged_key_file_is_refused_and_kept(leaf, change, cause):
    take(leaf, ADA)
    path = leaf.state / "keys" / "author.key"
    changed = json.dumps(json.loads(path.read_text()) | change)
    path.write_text(changed)
    assert cause in leaf.ctl("key", "export", status=74).err
    assert leaf.ctl("key", "new", status=None).status in (65, 74)
    assert path.read_text() == changed


def test_a_passphrase_that_grows_when_composed_makes_and_opens_both_keys(leaf):
    leaf.passphrase_file.write_text("\u0958" * 200 + "\n")
    take(leaf, ADA)
    take(leaf, BO, "--node")
    assert (exported(leaf), exported(leaf, "--node")) == (ADA.seed, BO.seed)
    # The first release cut it after composing, in the middle of a character or not.
    stored = json.loads((leaf.state / "keys" / "author.key").read_text())
    blob = encoding.b64decode(stored["vault"])
    cut = unicodedata.normalize("NFC", "\u0958" * 200).encode()[:1024]
    key = argon2id.kdf(32, cut, blob[17:33], 6, 32 << 20)
    assert SecretBox(key).decrypt(blob[33:]).hex() == ADA.seed


def test_an_agent_that_the_command_leaves_running_is_not_waited_for(leaf):
    take(leaf, ADA)
    agent = leaf.home / "agent"
    command = f"cat {leaf.passphrase_file}; sleep 100 2>/dev/null & echo $! >{agent}"
    leaf.configure(passphrase_file=None, passphrase_command=command)
    assert exported(leaf, timeout=20) == ADA.seed
    os.kill(int(agent.read_text()), signal.SIGKILL)  # fails unless it was left alone


def test_a_command_that_hangs_is_killed_after_the_timeout(leaf):
    take(leaf, ADA)
    leaf.configure(passphrase_file=None, passphrase_command="sleep 100 | cat", timeout=1)
    # Its children share standard error, so this returns only once they are gone too.
    assert "within the timeout" in leaf.ctl("key", "export", status=75, timeout=20).err


LEGAL = "legal winner thank year wave sausage worth useful " * 2
LEGAL += "legal winner thank year wave sausage worth title"


@pytest.mark.parametrize(
    ("text", "seed"),
    [
        ("abandon " * 23 + "art", "00" * 32),
        ("ZOO\r\n" * 23 + "Vote\r\n", "ff" * 32),
        ("\ufeff" + LEGAL, "7f" * 32),
        (", ".join(f"{n}. {word[:4]}" for n, word in enumerate(LEGAL.split(), 1)), "7f" * 32),
    ],
)
def test_recovery_words_give_the_key(leaf, text, seed):
    leaf.ctl("key", "import", "-", input=text)
    assert exported(leaf) == seed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("abandon " * 24, "wrong or out of order"),
        ("abandon " * 11 + "about", "12 recovery words"),
        ("abandon " * 24 + "art", "25 recovery words"),
        (LEGAL.replace("thank", "thnak", 1), "word 3 is not"),
    ],
)
def test_wrong_recovery_words_are_refused_without_quoting_them(leaf, text, cause):
    said = leaf.ctl("key", "import", "-", input=text, status=65).err
    assert cause in said
    assert not {"abandon", "thnak"} & set(said.split())
