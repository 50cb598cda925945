"""The configuration file, the command line and the state folder, as users meet them."""

import os
import re

import pytest

from harness import ADA, SOURCE, ids

CLEAN = "[leaf]\nmin_pow = 0\ngroups = dk.*, !dk.skjult@*\n\n[peer home]\naddress = ADDRESS\n"
WANTED = ", ".join(f"dk.filler{n}.*" for n in range(150))
UNWANTED = ", ".join(f"!dk.filler{n}.*" for n in range(150))
SAVED = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
    "indented": CLEAN.replace("\n", "\n\t  "),
    "capitals": CLEAN.replace("min_pow", "Min_Pow").replace("[leaf]", "[LEAF]"),
    "comments": CLEAN.replace("\n", " ; why\n"),
    "repeated": CLEAN.replace(", ", "\ngroups = "),
    "long comment": CLEAN.replace("= 0", "= 0 # " + "x" * 2000),
    "many patterns": CLEAN.replace("dk.*", f"{WANTED}, dk.*"),
    "many exclusions": CLEAN.replace("dk.*", f"dk.*, {UNWANTED}"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_saved_gives_the_same_pull(leaf, peer, text):
    groups = [ADA.manifest(name) for name in ("dk.snak", "dk.skjult", "alt.test")]
    posts = [ADA.post(group) for group in groups]
    peer.add(ADA.ripe(), *groups, *posts)
    leaf.config.write_bytes(text.replace("ADDRESS", peer.address).encode())
    assert leaf.pull("-q").peer["name"] == "home"
    assert leaf.held() == ids(groups[0], posts[0])
    assert max(map(len, peer.commands)) <= 510


def test_a_misspelt_setting_names_its_line_and_the_likely_name(leaf, peer):
    leaf.config.write_text(CLEAN.replace("groups", "gruops").replace("ADDRESS", peer.address))
    error = leaf.pull(status=78).err
    assert f'{leaf.config}:3: unknown setting "gruops"; did you mean "groups"?' in error
    assert peer.connections == 0


def test_utf16_is_named_as_the_cause(leaf):
    leaf.config.write_text(CLEAN, encoding="utf-16")
    assert "save it as UTF-8" in leaf.ctl("list", status=78).err


def test_a_pattern_that_matches_no_group_gets_the_mend(leaf, peer):
    leaf.configure(peer, groups="dk.snak, alt.*")
    assert re.search(r'unseen.conf:\d+: "dk.snak" can .* write "dk.snak@\*"', leaf.pull().err)
    leaf.configure(peer)
    assert 'put "*," before' in leaf.pull("--groups", "!alt.*").err


def test_a_named_file_must_exist(leaf):
    assert "absent.conf: No such file" in leaf.ctl("-c", "absent.conf", "list", status=78).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--dryrun"], "did you mean --dry-run?"),
        (["-x"], "unknown option -x"),
        (["--json=yes"], "--json takes no value"),
        (["--groups"], "--groups needs a value"),
        (["--max-articles", "ten"], "whole number"),
        (["--peer", "127.0.0.1:1"], "test:HOST:PORT"),
        (["nobody"], "the peers are peer1"),
    ],
)
def test_wrong_usage_is_explained(leaf, peer, arguments, cause):
    assert cause in leaf.pull(*arguments, status=64).err
    assert peer.connections == 0


def test_help_and_version_need_no_sound_configuration(leaf):
    leaf.config.write_text("nonsense")
    assert "--max-articles N" in leaf.run("unseen-pull", "--help").out
    assert "--refresh" in leaf.ctl("nodes", "--help").out
    assert leaf.ctl("--version").out.startswith("unseen-ctl 0.")


def test_the_state_folder_is_private_and_made_only_for_writing(leaf, peer):
    leaf.ctl("list")
    leaf.ctl("nodes")
    assert not leaf.state.exists()
    leaf.pull()
    assert leaf.state.stat().st_mode & 0o777 == 0o700


def test_the_option_and_then_systemd_choose_the_state_folder(leaf):
    unit = {"STATE_DIRECTORY": f"{leaf.home}/unit:{leaf.home}/second"}
    leaf.pull("-d", "option", env=unit)
    assert [path.parent.name for path in leaf.home.rglob("cursor")] == ["option"]
    leaf.pull(env=unit)
    assert {path.parent.name for path in leaf.home.rglob("cursor")} == {"option", "unit"}


def test_another_users_state_folder_is_refused(leaf, tmp_path):
    folder = "/"
    if os.geteuid() == 0:
        folder = tmp_path / "theirs"
        folder.mkdir()
        os.chown(folder, 65534, 65534)
    assert "sudo -u " in leaf.ctl("list", "-d", folder, status=74).err


def settings_in_the_code():
    names = re.findall(r'\{"(\w+)", \.form', (SOURCE / "src/config/settings.c").read_text())
    assert "retention_days" in names
    return set(names)


def test_every_setting_is_in_the_manual():
    manual = (SOURCE / "man/unseen.conf.5").read_text()
    assert set(re.findall(r"^\.It Ic (\w+) No =", manual, re.M)) == settings_in_the_code()


def test_init_writes_a_file_that_shows_every_setting(leaf):
    leaf.config.unlink()
    leaf.config.parent.rmdir()
    assert "unseen-pull" in leaf.ctl("init").out
    assert leaf.ctl("list").err == ""
    text = leaf.config.read_text()
    assert set(re.findall(r"^;(\w+) =", text, re.M)) == settings_in_the_code()
    # Whatever a user switches on must be well-formed as it stands.
    leaf.config.write_text(re.sub(r"^;(?=[\w\[])", "", text, flags=re.M))
    assert leaf.ctl("list").err == ""


def test_init_leaves_a_file_alone(leaf):
    leaf.config.write_text("; mine\n")
    assert "already" in leaf.ctl("init").out
    assert leaf.config.read_text() == "; mine\n"
