"""What a key brings with it from the network: its inbox, and the choices in state@."""

import json

import pytest
from unseenet.core import state

from harness import ADA, BO, CY, Author
from harness.official import Official
from harness.posting import adopt
from harness.private import inbox_of, log_in, message
from harness.reader import Reader

DAN = Author.unripe("Dan")


def subscriptions(leaf):
    return json.loads((leaf.state / "choices").read_text())["subscribed"]


def problems(leaf):
    return " ".join(leaf.ctl("status", "--json").json["problems"])


def test_its_mail_is_fetched_before_private_on_and_status_says_so(leaf, peer):
    peer.add(ADA.manifest("inbox", "inbox"), letter := message(BO, ADA, "Middag"), listed=True)
    leaf.configure(peer, groups="dk.*")
    adopt(leaf, ADA, used_elsewhere=True).pull()
    assert "has an inbox, and 1 letter waits" in problems(leaf)
    peer.remove(letter)
    password = leaf.ctl("private", "on", "--json").json["password"]
    with Reader.spawn(leaf) as reader:
        assert log_in(reader, password).article(letter.id)["Subject"] == "Middag"
    assert problems(leaf) == ""


@pytest.mark.parametrize("has_inbox", [True, False], ids=["private off", "no inbox"])
def test_otherwise_later_pulls_do_not_name_the_user(leaf, peer, has_inbox):
    peer.add(*[ADA.manifest("inbox", "inbox")] * has_inbox, listed=False)
    adopt(leaf, ADA, used_elsewhere=True).pull()
    if has_inbox:
        leaf.ctl("private", "off")
    peer.behave()
    leaf.pull()
    assert ADA.fingerprint not in " ".join(peer.commands + peer.manifests_asked)
    assert (problems(leaf), leaf.push().json["drafts"]) == ("", [])


def test_a_peer_that_fails_is_asked_again_and_a_new_key_never(make_leaf, leaf, peer):
    peer.add(ADA.manifest("inbox", "inbox"), listed=False)
    peer.on("XUN-MANIFESTS", lambda session: session.hang_up())
    adopt(leaf, ADA, used_elsewhere=True).pull()
    peer.behave()
    leaf.pull()
    assert "has an inbox" in problems(leaf)

    fresh = make_leaf(peer)
    fresh.ctl("key", "new")
    peer.behave()
    fresh.pull()
    assert peer.manifests_asked == []


def test_the_seed_alone_brings_what_the_official_client_has_saved(leaf, node, tmp_path):
    talk, feed = BO.manifest("dk.snak"), CY.manifest("feed", "channel", view="feed")
    node.load(BO.ripe(), CY.ripe(), talk, feed)
    with Official(tmp_path / "ada", ADA, node) as ada:
        ada.read(talk.group)
        ada.follow_person(CY.key)
        ada.add_contact(BO.key, "Storebror Bo")
        ada.ignore(DAN.key)
        ada.sync_state()
    leaf.configure(node)
    leaf.ctl("key", "import", "-", input=ADA.seed)
    leaf.configure(node, passphrase_file=None)
    assert "wait for a pull that has the passphrase" in leaf.pull().err
    leaf.configure(node)
    assert "brought 1 subscription, 1 feed, 1 contact and 1 ignored key" in leaf.pull().err
    assert leaf.ctl("whois", "--json", "Storebror Bo").json["key"] == BO.key
    assert talk.group in subscriptions(leaf)
    assert DAN.fingerprint in leaf.ctl("ignore").out
    assert CY.fingerprint in leaf.ctl("follow").out

    leaf.ctl("contact", "remove", "Storebror Bo")
    assert "brought" not in leaf.pull().err
    assert leaf.ctl("contact", "--json").json == []


def test_of_two_entries_in_the_state_the_later_wins(leaf, peer):
    early, late = "2026-01-01T00:00:00Z", "2026-02-01T00:00:00Z"
    left, back, tie = (f"dk.{name}@{BO.fingerprint}" for name in ("left", "back", "tie"))
    saved = state.empty() | {
        "subscribed": {left: early, back: late, tie: "", inbox_of(ADA): late},
        "unsubscribed": {left: late, back: early, tie: ""},
        "following": {CY.fingerprint: {"key": None, "name": None, "at": early}},
        "unfollowed": {CY.fingerprint: late},
        "contacts": {BO.key: {"name": "Bo", "at": late, "removed": True}},
    }
    sealed = state.seal(saved, ADA.identity.seed, f"state@{ADA.fingerprint}")
    peer.add(ADA.manifest("state", "state", state=sealed), listed=False)
    leaf.ctl("key", "import", "-", input=ADA.seed)
    assert "brought 2 subscriptions, 0 feeds, 0 contacts" in leaf.pull().err
    listed = subscriptions(leaf)
    assert [name in listed for name in (left, back, tie)] == [False, True, True]


def test_a_vaults_other_identities_are_named(leaf, node, tmp_path):
    with Official(tmp_path / "ada", ADA, node) as ada:
        ada.session.data["identities"]["work\x1b[2J"] = {"seed": BO.seed, "display": "Bo"}
        ada.save()
    said = leaf.ctl("key", "import", ada.vault_path).err
    assert "the vault also holds the identity work" in said
    assert ("--identity" in said, "\x1b" in said) == (True, False)
