"""The programs, built for 32-bit ARM and run under qemu.  The node is the host's."""

import json
import subprocess

import pytest
from unseenet.core import ripening

from e2e.test_ripen import ALMOST_RIPE, LEFT
from harness import ADA, BO, BUILD, ids, program
from harness.posting import adopt, source, text_of, written_by
from harness.reader import Reader

PROGRAMS = ["unseen-ctl", "unseen-pull", "unseen-push", "unseen-serve"]


def attributes(path):
    return subprocess.check_output(["readelf", "--arch-specific", path], text=True)


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_links_and_starts_on_armv6(name):
    """Debian's C library is for ARMv7, so only our own objects show what they were built for."""
    folder = BUILD.parent / "armv6"
    assert "Tag_CPU_arch: v6\n" in attributes(folder / "src/crypto/postage.o")
    command = ["qemu-arm", "-L", BUILD.parent / "sysroot", folder / name, "--version"]
    assert subprocess.check_output(command, text=True).startswith(name)


def test_the_unit_tests():
    env = {"CK_TIMEOUT_MULTIPLIER": "30", "PATH": "/usr/bin:/bin"}
    ran = subprocess.run(program("tests/unit/unit"), env=env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_it_pulls_serves_and_pushes(node, make_leaf):
    group = BO.manifest("dk.snak", reactions="any")
    posts = BO.posts(group, 20)
    question = BO.post(group, "Blåbær", "Hvor gror de? 🫐\n")
    articles = [group, *posts, question, BO.react(question)]
    node.load(BO.ripe(), *articles)
    leaf = adopt(make_leaf(node), ADA)
    leaf.pull()
    assert leaf.held() == ids(*articles)
    assert leaf.raw(question) == question.raw

    with Reader.spawn(leaf) as reader:
        assert len(reader.overview(group)) == 22  # with "About this group"
        shown = reader.article(question)
        assert shown["Subject"] == "Blåbær"
        assert shown.get_content().startswith("Hvor gror de? 🫐\n")
        assert reader.post(source(group, "I skoven.\n", References=question.id)).code == 240
    assert leaf.push().json["sent"] == 1
    [answer] = written_by(ADA, node)
    assert text_of(answer) == "I skoven.\n"
    leaf.ctl("check")


def test_a_manifest_that_expires_in_2040(node, make_leaf):
    group = BO.manifest("dk.snak", expires="2040-01-01T00:00:00Z")
    post = BO.post(group)
    node.load(BO.ripe(), group, post)
    leaf = make_leaf(node)
    leaf.pull()
    assert leaf.refused() == {}
    assert leaf.held() == ids(group, post)


def test_it_ripens_a_short_segment_as_chiavdf_does(leaf):
    adopt(leaf, ADA.but(chain=ALMOST_RIPE))
    assert "level 0" in leaf.ctl("ripen", timeout=900).out
    stored = json.loads((leaf.state / "keys" / f"{ADA.fingerprint}.chain").read_text())
    theirs = ripening.prove_segment(ADA.identity.public_key, ALMOST_RIPE.end, LEFT)
    assert ripening.Chain.from_manifest(stored["ripening"]).segments[-1] == theirs
