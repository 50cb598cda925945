"""The units are sound and confined, and the programs keep within their filters.

No unit is started: the programs are run as the units would run them.
"""

import functools
import os
import re
import subprocess

import pytest

from harness import ADA, BO, BUILD, SOURCE, onion
from harness.leaf import PASSPHRASE
from harness.reader import Reader

UNITS = sorted(path.stem for path in (SOURCE / "contrib" / "systemd").glob("unseen-*.*.in"))
SERVICES = [name for name in UNITS if name.endswith(".service")]
BUILT = BUILD / "contrib" / "systemd"


def settings(unit, name, variant="system"):
    return re.findall(rf"^{name}=(.*)", (BUILT / variant / unit).read_text(), re.MULTILINE)


def analyze(*arguments, **env):
    command = ["systemd-analyze", "--no-pager", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | env)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return result.stdout


@pytest.mark.parametrize("variant", ["system", "user"])
def test_the_units_verify(variant, tmp_path):
    for unit in UNITS:
        text = (BUILT / variant / unit).read_text()
        assert not re.search(r"@\w+@", text)
        (tmp_path / unit).write_text(re.sub(r"(?<=ExecStart=)\S*/", f"{BUILD}/", text))
    units = [tmp_path / unit for unit in UNITS]
    arguments = ("verify", f"--{variant}", "--man=no", "--generators=no", *units)
    assert analyze(*arguments, XDG_RUNTIME_DIR=str(tmp_path), HOME=str(tmp_path)) == ""


@pytest.mark.parametrize("unit", SERVICES)
def test_a_system_service_is_exposed_at_most_2(unit):
    report = analyze("security", "--offline=true", BUILT / "system" / unit)
    assert float(re.search(r"Overall exposure level for \S+: ([\d.]+)", report)[1]) <= 2.0
    assert settings(unit, "StateDirectory", "user") == []


@functools.cache
def calls_named(name):
    if not name.startswith("@"):
        return {name}
    lines = [line.strip() for line in analyze("syscall-filter", name).splitlines()[1:]]
    return set().union(*(calls_named(line) for line in lines if line and line[0] != "#"))


def allowed_calls(unit, variant):
    allowed = set()
    for value in settings(unit, "SystemCallFilter", variant):
        named = set().union(*map(calls_named, value.removeprefix("~").split()))
        allowed = allowed - named if value.startswith("~") else allowed | named
    return allowed


class Tracer:
    """Gives the options for running a unit's program, and then holds the trace against the unit."""

    def __init__(self, leaf, unit):
        self.unit, self.trace = unit, leaf.home / f"{unit}.trace"
        credentials = leaf.home / "credentials"
        credentials.mkdir(exist_ok=True)
        for credential in settings(unit, "LoadCredential"):
            (credentials / credential.partition(":")[0]).write_text(PASSPHRASE)
        nice = ["nice", "-n", *(settings(unit, "Nice") or ["0"])]
        self.options = {
            "under": [*nice, "strace", "-f", "-qq", "-o", self.trace],
            "env": {"CREDENTIALS_DIRECTORY": str(credentials)},
        }

    def check(self, *expected):
        trace = self.trace.read_text()
        made = set(re.findall(r"^\d+ +(\w+)\(", trace, re.MULTILINE))
        assert made >= set(expected)
        families = set(re.findall(r" socket\((\w+)", trace))
        for variant in ("system", "user"):
            assert made - allowed_calls(self.unit, variant) == set()
            assert families <= set(
                settings(self.unit, "RestrictAddressFamilies", variant)[0].split()
            )
        assert "PROT_WRITE|PROT_EXEC" not in trace
        assert not re.search(r"mprotect\(.*PROT_EXEC", trace)


def test_pull_serve_and_push_keep_within_their_filters(node, leaf, socks):
    group = ADA.manifest("dk.snak")
    node.load(ADA.ripe(), BO.ripe(), group, *BO.posts(group, 20))
    leaf.ctl("key", "new", "--node")
    leaf.ctl("key", "import", "-", input=ADA.seed)
    socks.routes[onion("node")] = node.port
    peer = {"address": onion("node"), "key": node.key}
    leaf.configure(peer, proxy=socks.url, passphrase_file=None, name="Ada")

    pull = Tracer(leaf, "unseen-pull.service")
    assert leaf.pull(**pull.options).peer["stored"] == 21
    pull.check("connect", "fdatasync", "fallocate")

    serve = Tracer(leaf, "unseen-serve@.service")
    with Reader.spawn(leaf, **serve.options) as reader:
        assert len(reader.overview(group)) == 21
        reader.article(2)
        post = f"From: a@b\nNewsgroups: {group.group}\nSubject: =?iso-8859-1?q?R=F8d?=\n\nHej.\n"
        assert reader.post(post).code == 240
        reader.ask("QUIT", 205)
        reader.rest()
    serve.check("flock", "fsync")

    watched = settings("unseen-push.path", "PathChanged", "user")[0].replace("%h", str(leaf.home))
    assert len(os.listdir(watched)) == 1
    push = Tracer(leaf, "unseen-push.service")
    leaf.push(**push.options)
    assert node.articles()[-1].header("Subject") == "Rød"
    push.check("connect", "fsync")


def test_ripening_keeps_within_its_filter(leaf):
    leaf.ctl("key", "new")
    ripen = Tracer(leaf, "unseen-ripen.service")
    # It is stopped at the first write of its work, after that of the file's header.
    ripen.options["under"] += ["-e", "inject=write:signal=KILL:when=2"]
    command = settings(ripen.unit, "ExecStart")[0].replace("${LEVEL}", "0").split()[1:]
    leaf.ctl(*command, status=-9, **ripen.options)
    ripen.check("getpriority", "ftruncate", "write")


def test_the_timers_push_is_silent_on_a_leaf_that_only_reads(leaf):
    leaf.configure(passphrase_file=None)
    result = leaf.run("unseen-push")
    assert (result.out, result.err) == ("", "")


def test_the_private_half_has_a_timer_well_apart_from_the_public_one():
    for variant in ("system", "user"):
        assert settings("unseen-pull.service", "ExecStart", variant)[0].endswith(" --public")
        private = settings("unseen-pull-private.service", "ExecStart", variant)
        assert private[0].endswith(" --private")
        assert "unseen-pull-private.timer" in settings("unseen-pull.timer", "Wants", variant)[0]
    for name in ("OnCalendar", "RandomizedDelaySec"):
        assert settings("unseen-pull-private.timer", name) == settings("unseen-push.timer", name)
    assert not any("watch" in line for unit in UNITS for line in settings(unit, "Wants"))


def test_a_retried_push_is_well_apart_from_the_pull():
    def minutes(timer, first):
        return range(first, first + int(settings(timer, "RandomizedDelaySec")[0][:-3]) + 1)

    assert settings("unseen-pull.timer", "OnCalendar") == ["hourly"]
    pulls = minutes("unseen-pull.timer", 0)
    pushes = minutes("unseen-push.timer", int(settings("unseen-push.timer", "OnCalendar")[0][2:]))
    assert min(pushes) - max(pulls) >= 10 <= 60 - max(pushes)
    assert "unseen-push.timer" in settings("unseen-pull.timer", "Wants")[0].split()
    assert "unseen-push" not in " ".join(settings("unseen-pull.service", "Wants"))
