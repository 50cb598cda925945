"""The reference node's verdicts (tests/vectors), each scenario through a whole pull."""

import base64
import json
import re
from datetime import datetime

import pytest

from harness import ADA, VECTORS, Article, ids

pytestmark = pytest.mark.sanitized

# A leaf wakes deferred articles and expires after a pull, so these may end either way.
EITHER_WAY = {
    ("closed group", "before any key update: not deferred"),
    ("chains", "a point beyond the chain held"),
    ("old pinned posts", "an old post ahead of its pin"),
    ("max_pins decides which old posts come in", "a pin"),
}
# The reference refuses an unknown chain point or epoch; a leaf may wait for it.
MAY_WAIT = {"t off the chain", "t right, y wrong"}


def scenarios(wanted):
    return [
        pytest.param(scenario, id=f"{path.stem}: {scenario['name']}")
        for path in sorted((VECTORS / "verdicts").glob("*.json"))
        if wanted(path.stem)
        for scenario in json.loads(path.read_text())
    ]


def octets(entry):
    return entry["raw"].encode() if "raw" in entry else base64.b64decode(entry["raw_base64"])


def pull(scenario, peer, leaf):
    peer.clock = leaf.clock = datetime.fromisoformat(scenario["now"])
    entries = scenario["articles"]
    peer.add(*(Article(entry["id"], "", octets(entry)) for entry in reversed(entries)))
    on_request = (Article.parse(raw.encode()) for raw in scenario["on_request"])
    peer.manifests = {manifest.group: manifest for manifest in on_request}
    peer.on("NEWNEWS", lambda session: session.send_listing(entry["id"] for entry in entries))
    leaf.configure(peer, groups="*", **scenario["policy"])
    summary = leaf.pull().peer
    assert (summary["result"], summary["listed"]) == ("complete", len(entries))
    return summary


def allowed_outcomes(entry, scenario):
    if entry["id"] in scenario["held"]:
        return {"held"}
    if entry["verdict"] == "accept":
        return {"cancelled", "replaced", "removed"}
    if entry["verdict"] == "later":
        return {"permission"} if "dropped when" in entry["note"] else {"deferred"}
    return {entry["verdict"]} | ({"deferred"} if entry["note"] in MAY_WAIT else set())


@pytest.mark.parametrize("scenario", scenarios(lambda topic: topic != "oddities"))
def test_verdicts_are_the_references(scenario, peer, leaf):
    pull(scenario, peer, leaf)
    entries = [entry for entry in scenario["articles"] if entry["verdict"] != "duplicate"]
    free = {e["id"] for e in entries if (scenario["name"], e["note"]) in EITHER_WAY}
    fetched = [message_id for message_id in peer.asked("ARTICLE") if message_id not in free]
    assert fetched == [entry["id"] for entry in entries if entry["id"] not in free]

    held, refused = leaf.held("*"), leaf.refused()
    wrong = []
    for entry in entries:
        message_id = entry["id"]
        outcome = "held" if message_id in held else refused.get(message_id)
        outcome = outcome or leaf.why(message_id)["state"]
        if message_id not in free and outcome not in allowed_outcomes(entry, scenario):
            wrong.append(f"{entry['note']}: {entry['verdict']}, but {leaf.why(message_id)}")
    assert not wrong, "\n".join(wrong)
    assert held - free == set(scenario["held"]) - free
    leaf.ctl("check")


@pytest.mark.parametrize("scenario", scenarios(lambda topic: topic == "oddities"))
def test_no_oddity_crashes_or_stalls_a_pull(scenario, peer, leaf):
    pull(scenario, peer, leaf)
    assert pull(scenario, peer, leaf)["fetched"] == 0
    for message_id in leaf.held("*"):
        leaf.ctl("show", message_id)
    for command in ("list", "groups", "refused", "expire", "check"):
        leaf.ctl(command)


@pytest.mark.parametrize("zero", ["\u0660", "\U0001d7d8"], ids=["Arabic", "double-struck"])
def test_numbers_may_have_the_digits_of_any_script(zero, node, make_leaf):
    def rewritten(text, pattern=r"\d+"):
        digits = {ord("0") + n: ord(zero) + n for n in range(10)}
        return re.sub(pattern, lambda match: match[0].translate(digits), text)

    group = ADA.manifest("dk.snak", retention_days=rewritten("90"))
    plain = ADA.post(group)
    post = plain.altered(
        {
            "Proof-Of-Work": rewritten(plain.header("Proof-Of-Work"), r"bits=\d+"),
            "Key-Ripening": rewritten(plain.header("Key-Ripening"), r" t=\d+"),
        }
    )
    dated = ADA.post(group, headers={"Date": rewritten(plain.header("Date"))})
    node.load(ADA.ripe(), group, post, dated)
    leaf = make_leaf(node)
    leaf.pull()
    assert leaf.held() == ids(group, post, dated)
