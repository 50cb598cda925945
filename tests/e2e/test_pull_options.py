"""The command line of unseen-pull.  --max-articles is in test_cursor.py."""

import subprocess

import pytest

from harness import ADA, DAY, Author, ids, now


def test_a_pull_needs_no_configuration_file(peer, leaf):
    leaf.config.unlink()
    summary = leaf.pull("--peer", peer.address, "--key", peer.key, "--groups", "dk.*").peer
    assert summary["result"] == "complete"
    assert "dk.*" in peer.asked("NEWNEWS")[0].split()[0].split(",")
    assert leaf.state.stat().st_mode & 0o777 == 0o700


def test_peer_replaces_the_configured_ones(peer, make_peer, leaf, group):
    other = make_peer()
    leaf.configure(other)
    leaf.pull("--peer", peer.address)
    assert leaf.held() == ids(group)
    assert other.connections == 0


def test_key_is_checked(peer, leaf):
    leaf.pull("--peer", peer.address, "--key", Author.unripe("other").key, status=77)


def test_groups_replaces_the_configured_wildmat(peer, leaf, group):
    other = ADA.manifest("de.plausch")
    peer.add(other)
    leaf.pull("--groups", "de.*")
    assert leaf.held() == ids(other)


def test_a_pattern_that_can_match_nothing_is_warned_of(leaf):
    assert "dk.snak@*" in leaf.pull("--groups", "dk.snak").err


def test_named_peers_alone_are_pulled(peer, make_peer, leaf):
    second = make_peer()
    leaf.configure(peer, second)
    assert list(leaf.pull("peer2").peers) == ["peer2"]
    assert (peer.connections, second.connections) == (0, 1)


def test_full_lists_the_whole_retention_period_again(peer, leaf, group):
    leaf.pull()
    overlooked = ADA.post(group, date=now() - 30 * DAY)
    peer.add(overlooked, arrived=now() - 30 * DAY)
    assert leaf.pull().peer["fetched"] == 0
    assert leaf.pull("--full").peer["fetched"] == 1
    assert leaf.held() == ids(group, overlooked)


def test_only_retry_refused_fetches_a_refused_article_again(peer, leaf, group):
    post = ADA.post(group, date=now() - 30 * DAY)
    peer.add(post.altered(body="Damaged at the peer.\n"), arrived=now() - 30 * DAY)
    assert leaf.pull().peer["refused"] == {"signature": 1}

    peer.add(post, arrived=now() - 30 * DAY)
    assert leaf.pull("--full").peer["fetched"] == 0
    assert leaf.pull("--retry-refused").peer["stored"] == 1
    assert leaf.held() == ids(group, post)
    assert leaf.refused() == {}


def test_dry_run_counts_and_changes_nothing(peer, leaf, group):
    old = ADA.post(group, date=now() - 60 * DAY)
    peer.add(old)
    assert leaf.pull("--dry-run").peer["listed"] == 2
    assert not leaf.cursor.exists()
    assert leaf.held("*") == set()

    leaf.pull()
    cursor = leaf.cursor.read_bytes()
    leaf.configure(peer, retention_days=50)
    peer.add(*ADA.posts(group, 3))
    peer.behave()
    summary = leaf.pull("--dry-run").peer
    assert (summary["listed"], summary["known"], summary["stored"]) == (5, 2, 0)
    assert peer.asked("ARTICLE") == []
    assert leaf.cursor.read_bytes() == cursor
    assert leaf.held() == ids(group, old)


def test_delay_waits_before_dialling(peer, leaf):
    # The wait is random: once in 86,400 runs it is none.
    with pytest.raises(subprocess.TimeoutExpired):
        leaf.pull("--delay", 86400, timeout=0.7)
    assert peer.connections == 0
    assert leaf.pull("--delay", 1).peer["result"] == "complete"


def test_quiet_prints_nothing_and_verbose_prints_more(peer, leaf, group):
    quiet = leaf.run("unseen-pull", "-q")
    assert quiet.out + quiet.err == ""
    plain, verbose = leaf.run("unseen-pull"), leaf.run("unseen-pull", "-v")
    assert len(verbose.out + verbose.err) > len(plain.out + plain.err)


def test_config_and_state_dir_name_other_places(peer, leaf, group, tmp_path):
    config, state = leaf.config.rename(tmp_path / "other.conf"), tmp_path / "other"
    leaf.pull("-c", config, "--state-dir", state, "peer1")
    assert not leaf.state.exists()
    assert group.id in leaf.ctl("list", "-d", state).out
    assert group.id in leaf.ctl("list", env={"STATE_DIRECTORY": str(state)}).out


def test_help_and_version(peer, leaf):
    text = leaf.run("unseen-pull", "--help").out
    for option in ("peer", "key", "groups", "max-articles", "full", "retry-refused", "dry-run"):
        assert f"--{option}" in text
    assert "unseen" in leaf.run("unseen-pull", "--version").out
    assert peer.connections == 0


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--frobnicate"], "frobnicate"),
        (["--max-articles"], "max-articles"),
        (["--max-articles", "many"], "many"),
        (["--max-articles", "-1"], "max-articles"),
        (["--delay", "soon"], "soon"),
        (["--peer", "test:127.0.0.1"], "127.0.0.1"),
        (["--key", ADA.key], "--peer"),
        (["nobody"], "nobody"),
    ],
)
def test_wrong_usage_exits_64(peer, leaf, arguments, told):
    result = leaf.run("unseen-pull", *arguments, status=64)
    assert told in result.err
    assert (result.out, peer.connections) == ("", 0)
