"""The limits stand in src/base/limits.h and in the manual.  Most are tried with their subjects."""

import re

from harness import ADA, SOURCE, ids
from harness.limits import LIMITS


def test_the_manual_gives_every_limit_with_its_value():
    manual = (SOURCE / "man" / "unseen-limits.7").read_text()
    stated = re.findall(r"^\.It Dv LIMIT_(\w+)\n([\d,]+) ", manual, re.MULTILINE)
    assert sorted(stated) == sorted((name, f"{value:,}") for name, value in LIMITS.items())


def test_every_limit_is_a_plain_number_and_is_used():
    files = (path for path in SOURCE.glob("src/*/*.[ch]") if path.name != "limits.h")
    code = "".join(path.read_text() for path in files)
    assert set(re.findall(r"\bLIMIT_(\w+)", code)) == set(LIMITS)


def test_json_may_nest_up_to_the_limit(peer, leaf):
    def nested(name, depth):
        body = ADA.manifest(name, x=0).parsed().body
        body = body.replace('"x":0', '"x":' + "[" * (depth - 1) + "]" * (depth - 1))
        headers = {"Content-Type": "application/json"}
        return ADA.control(f"{name}@{ADA.fingerprint}", "manifest", body, headers=headers)

    limit = LIMITS["JSON_DEPTH"]
    deep, deeper = nested("dk.a", limit), [nested("dk.b", limit + 1), nested("dk.c", 30_000)]
    peer.add(ADA.ripe(), deep, *deeper)
    assert leaf.pull().peer["refused"] == {"syntax": 2}
    assert leaf.held() == ids(deep)
