"""unseen-ctl ripen.  Real ripening starts from a chain that is just short of level 0."""

import json
import os
import resource
import select
import time

import pytest
from unseenet.core import ripening

from harness import ADA, BO
from harness.paths import VECTORS

LEFT = 1 << 17
ALMOST_A_SEGMENT = {
    "t": (1 << 24) - LEFT,
    "y": "AQCUVjUIIxEq3Mo_aW6n5dEFXlrHPNwq8i0dJVAQ8B4C9mswdrr3bJuDYmHVrod3Fny1OnU4Aj1bLDZtXeqA3CgiW"
    "VOOUmwTI0yns9S_pN0fNcmkodh1zMJLHxH2V1C9Ux4BAA",
    "pi": "AAAD8lrf5lhPzzR9XgbGSWCqLF-iw4Hh6WiCn8UDRPOoSNROUHsG3rB5DJyrukUBN0b9jxadN028BPkJhRfQLrUg"
    "i_We5wLLUUCM928z88A5zFHTo2tKCojQidGDw0gMFw4BAA",
}
ALMOST_RIPE = ripening.Chain(
    [*ADA.chain.segments[:3], ripening.Segment.from_dict(ALMOST_A_SEGMENT)]
)


@pytest.fixture
def ada(leaf):
    leaf.ctl("key", "import", "-", input=ADA.seed)
    leaf.passphrase_file.unlink()  # ripening needs none
    return leaf


def adopt(leaf, chain, **how):
    return leaf.ctl(
        "ripen", "--from", "-", input=json.dumps({"ripening": chain.to_manifest()}), **how
    )


def key_file(leaf, extension):
    return leaf.state / "keys" / f"{ADA.fingerprint}.{extension}"


def held_chain(leaf):
    return ripening.Chain.from_manifest(json.loads(key_file(leaf, "chain").read_text())["ripening"])


def start_working(leaf, *arguments, **options):
    process = leaf.start("unseen-ctl", "ripen", *arguments, **options)
    work = key_file(leaf, "work")
    while not work.exists() or work.stat().st_size < 1000:
        assert process.poll() is None
        time.sleep(0.002)
    return process


def test_a_killed_run_is_resumed_and_equals_chiavdf(ada):
    adopt(ada, ALMOST_RIPE)
    process = start_working(ada)
    process.kill()
    process.wait()
    assert "taking up" in ada.ctl("ripen", "-v").err
    theirs = ripening.prove_segment(ADA.identity.public_key, ALMOST_RIPE.end, LEFT)
    assert held_chain(ada).segments == [*ALMOST_RIPE.segments, theirs]
    assert held_chain(ada).end == ADA.chain.end
    assert ripening.verify(ADA.identity.public_key, held_chain(ada)) == 5
    assert ada.ctl("key", "show", "--json").json["level"] == 0
    assert not key_file(ada, "work").exists()
    assert "level 0" in ada.ctl("ripen").out


def test_work_that_release_a9d7715_left_unfinished_is_resumed(ada):
    adopt(ada, ALMOST_RIPE)
    unfinished = (VECTORS / "a9d7715.work").read_bytes()
    key_file(ada, "work").write_bytes(unfinished)
    assert "taking up a segment at 1.2%" in ada.ctl("ripen", "-v").err  # as that release says
    theirs = ripening.prove_segment(ADA.identity.public_key, ALMOST_RIPE.end, LEFT)
    assert held_chain(ada).segments == [*ALMOST_RIPE.segments, theirs]


def test_one_run_at_a_time_at_low_priority_with_progress_on_a_terminal(ada):
    adopt(ada, ADA.chain)
    ours, theirs = os.openpty()
    process = start_working(ada, "--level", 1, stderr=theirs)
    assert os.getpriority(os.PRIO_PROCESS, process.pid) == 19
    ada.ctl("ripen", "--level", 2, status=75)
    screen = b""
    while b" left" not in screen:
        assert select.select([ours], [], [], 30)[0]
        screen += os.read(ours, 1000)
    assert b"to level 1 [" in screen
    os.close(ours)
    os.close(theirs)


def test_a_failed_write_is_reported_and_the_next_run_finishes(ada):
    adopt(ada, ALMOST_RIPE)
    failure = ada.ctl(
        "ripen",
        status=74,
        restore_signals=False,  # SIGXFSZ stays ignored
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert "File too large" in failure.err
    assert ada.ctl("ripen", "-q").err == ""
    assert held_chain(ada).end == ADA.chain.end


def test_newer_work_is_left_alone(ada):
    newer = b"unseen-work\x02" + bytes(200)
    key_file(ada, "work").write_bytes(newer)
    assert "newer" in ada.ctl("ripen", status=74).err
    assert key_file(ada, "work").read_bytes() == newer


def test_a_chain_is_adopted_only_if_it_is_ours_and_longer(ada):
    assert "another key" in adopt(ada, BO.chain, status=65).err
    for text in ("", "[]", '{"ripening": {"alg": "vdf-cg1", "segments": []}}'):
        assert "cannot adopt" in ada.ctl("ripen", "--from", "-", input=text, status=65).err
    saved = json.dumps({"name": "ripe", "ripening": ADA.chain.to_manifest()}, indent=2)
    (ada.home / "chain.json").write_text("\ufeff" + saved, newline="\r\n")
    assert "level 0" in ada.ctl("ripen", "--from", "chain.json").out
    assert "kept" in adopt(ada, ALMOST_RIPE).err
    assert held_chain(ada) == ADA.chain


def test_an_imported_key_takes_its_published_chain_from_the_spool(leaf, peer):
    group = ADA.manifest("dk.snak")
    peer.add(ADA.ripe(), group)
    leaf.pull()
    assert "level 0" in leaf.ctl("key", "import", "-", input=ADA.seed).out
    assert held_chain(leaf) == ADA.chain


def test_a_damaged_chain_is_reported(ada):
    adopt(ada, ADA.chain)
    path = key_file(ada, "chain")
    path.write_text(path.read_text().replace("16777216", "16777217", 1))
    assert "damaged" in ada.ctl("ripen", status=74).err


def test_a_level_that_64_segments_cannot_reach_is_refused_at_once(ada):
    chain = ripening.Chain()
    for _ in range(17):
        chain.segments.append(ripening.prove_segment(ADA.identity.public_key, chain.end, 1))
    adopt(ada, chain)
    assert "64 segments" in ada.ctl("ripen", "--level", 4, status=65).err


@pytest.mark.parametrize("arguments", [("--level", "5"), ("--level", "-"), ("1",)])
def test_wrong_usage(leaf, arguments):
    leaf.ctl("ripen", *arguments, status=64)


def test_without_a_key(leaf):
    assert "unseen-ctl key new" in leaf.ctl("ripen", status=78).err
