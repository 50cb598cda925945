"""Real newsreaders, set up as unseen-serve(1) prints it, give nothing away unasked."""

import shlex

import pytest

from harness import ADA, BO
from harness.guards import code_in
from harness.newsreaders import NeoMutt, Terminal, Tin, printed_setup
from harness.pan import Pan
from harness.posting import adopt, queue
from harness.reader import Service
from harness.thunderbird import Thunderbird

pytestmark = pytest.mark.slow

GROUP = BO.manifest("dk.snak")
ROOT = BO.post(GROUP, "Porridge", "Are you coming?\n" * 5)


@pytest.fixture
def ada(peer, leaf):
    peer.add(BO.ripe(), GROUP, ROOT)
    adopt(leaf, ADA).pull()
    return leaf


@pytest.fixture
def port(ada, stack):
    return stack.enter_context(Service(ada)).port


@pytest.mark.parametrize("program", [Tin, NeoMutt])
def test_the_refusal_of_a_signature_is_on_a_narrow_screen(ada, port, tmp_path, program):
    def follow_up(home):
        home.mkdir()
        (home / ".signature").write_text("Augusta King\n+45 12 34 56 78\n")
        with program(home, port, GROUP.group, columns=80) as reader:
            reader.open_group("Porridge")
            reader.open_article("Porridge", "Are you coming?")
            return reader.follow_up("Yes.")

    code = code_in(follow_up(tmp_path / "first"), "signature")
    assert queue(ada) == []
    ada.ctl("allow", code)
    assert "Article posted" in follow_up(tmp_path / "second")
    assert "-- \nAugusta King\n+45 12 34 56 78\n" in ada.ctl("queue", "show", 1).out


def test_thunderbird_has_no_server_for_a_reply(port, tmp_path):
    with Thunderbird(tmp_path / "home", port) as reader:
        reader.subscribe(GROUP.newsgroup)
        reader.open_group(GROUP.newsgroup, 2)
        reader.open_article("Porridge")
        servers, complaint = reader.run(
            """
            pane.commandController.doCommand("cmd_replySender");
            const draft = await composer();
            draft.setTimeout(() => draft.SendMessage());
            const complaint = await until(() => [...Services.wm.getEnumerator(null)]
              .map(window => window.document.getElementById("infoBody")?.textContent)
              .find(text => text));
            return [MailServices.outgoingServer.servers.length, complaint];
            """
        )
    assert (servers, complaint) == (0, "Sending of the message failed.")


def test_pan_gives_a_reply_only_to_the_printed_command(port, tmp_path, monkeypatch):
    command = tmp_path / "bin" / printed_setup("Pan").strip()
    command.parent.mkdir()
    command.write_text(f'#!/bin/sh\necho "$@" >{tmp_path}/given\n')
    command.chmod(0o700)
    monkeypatch.setenv("PATH", str(command.parent), prepend=":")
    with Pan(tmp_path / "home", port) as reader:
        reader.subscribe("snak")
        reader.click(reader.wait_for("Porridge")[0])
        reader.wait_for("^coming")
        reader.write("r", "Yes.")
        reader.wait_until((tmp_path / "given").exists, "the mail")
    assert (tmp_path / "given").read_text().startswith("mailto:")


def test_lynx_reads_and_sends_no_mail(ada, tmp_path):
    with Service(ada, "--utf8-headers", "--dotted-names") as service:
        command = shlex.split(printed_setup("lynx", service.port))
        with Terminal(tmp_path / "home", *command) as lynx:
            lynx.wait_for(GROUP.newsgroup)
            lynx.press("Enter", "Porridge")
            lynx.press("/", "search")
            lynx.press("P o r r i d g e Enter Enter", "Are you coming?", "Reply to")
            lynx.press("Enter", "disabled")
