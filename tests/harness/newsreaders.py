"""Real newsreaders, each with a home folder of its own, pointed at a port on loopback.

    with Tin(tmp_path / "tin", service.port, group.group) as tin:
        tin.open_group("Rødgrød")
        tin.open_article("Rødgrød", "the text")
        tin.follow_up("Svar")

tin, slrn and NeoMutt run in a private tmux.  Each step waits for something on the screen, and
fails with the screen if that does not come.
"""

import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self

from .articles import dotted
from .paths import SOURCE
from .server import LOOPBACK

NAME, LOGIN, DOMAIN = "Bo Å", "bo", "example.org"
ADDRESS = f"{LOGIN}@{DOMAIN}"
PATIENCE = 30

# Readers tell an edit by the file's time, in whole seconds.
EDITOR = """#!/bin/sh
for file; do :; done
cp "$file" "$HOME/offered"
cat "$HOME/typed" >>"$file"
touch -d '-1 minute' "$file"
"""


def printed_setup(reader: str, port: int = 1119) -> str:
    """The first display under that heading of unseen-serve(1).  Each reader starts from it."""
    section = (SOURCE / "man" / "unseen-serve.1").read_text().partition(f".Ss {reader}\n")[2]
    display = section.partition(".Bd -literal -offset indent\n")[2].partition(".Ed\n")[0]
    return display.replace("\\(aq", "'").replace("1119", str(port))


def environment(home: Path) -> dict[str, str]:
    home.mkdir(parents=True, exist_ok=True)
    return {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        "LC_ALL": "C.UTF-8",
        "SHELL": "/bin/sh",
        "TZ": "NPT-5:45",  # a zone that is easy to spot if it leaks
    }


class Terminal:
    """A program on a screen.  Its editor adds what `will_type` was given to the end of the file."""

    def __init__(self, home: Path, *command: str, columns: int = 130, rows: int = 36) -> None:
        self.home = home
        editor = home / "editor"
        self._env = environment(home) | {"EDITOR": str(editor), "VISUAL": str(editor)}
        editor.write_text(EDITOR)
        editor.chmod(0o700)
        self.will_type("")
        self._sockets = tempfile.TemporaryDirectory()  # whose path must be short
        self._tmux(
            *("set", "-g", "remain-on-exit", "on", ";", "set", "-s", "escape-time", "0", ";"),
            *("new-session", "-d", "-x", str(columns), "-y", str(rows), *command),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._tmux("kill-server")
        self._sockets.cleanup()

    def _tmux(self, *arguments: str) -> str:
        command = ["tmux", "-u", "-f", os.devnull, "-S", f"{self._sockets.name}/tmux", *arguments]
        return subprocess.check_output(command, env=self._env, cwd=self.home, encoding="utf-8")

    @property
    def screen(self) -> str:
        return self._tmux("capture-pane", "-p")

    def keys(self, *keys: str) -> None:
        """As tmux names them: "Enter", "M-C-c"."""
        self._tmux("send-keys", *keys)

    def wait_for(self, *wanted: str | re.Pattern[str]) -> str:
        """Returns the screen once all of these are on it."""
        patterns = [re.escape(each) if isinstance(each, str) else each for each in wanted]
        deadline = time.monotonic() + PATIENCE
        while True:
            screen = self.screen
            if all(re.search(pattern, screen) for pattern in patterns):
                return screen
            assert time.monotonic() < deadline, f"{wanted} did not appear on:\n{screen}"
            time.sleep(0.03)

    def press(self, keys: str, *wanted: str | re.Pattern[str]) -> str:
        """Sends keys, with spaces between them, and waits."""
        self.keys(*keys.split())
        return self.wait_for(*wanted)

    def will_type(self, text: str) -> None:
        (self.home / "typed").write_text(f"\n{text}\n")


class Tin(Terminal):
    def __init__(
        self, home: Path, port: int, group: str, password: str = "", settings: str = "", **size: int
    ) -> None:
        (home / ".tin").mkdir(parents=True, exist_ok=True)
        (home / ".newsrc").write_text(f"{dotted(group)}:\n")
        (home / ".tin" / "tinrc").write_text(
            "# tin configuration file V1.3.18\n"
            f"{printed_setup('tin')}mail_address={NAME} <{ADDRESS}>\nbeginner_level=OFF\n{settings}"
        )
        if password:
            (home / ".newsauth").touch(0o600)
            (home / ".newsauth").write_text(f"{LOOPBACK} {password} {LOGIN}\n")
        super().__init__(home, "tin", "-r", "-g", LOOPBACK, "-p", str(port), **size)

    def groups(self, *wanted: str) -> str:
        return self.wait_for("Group Selection", *wanted)

    def open_group(self, *wanted: str) -> str:
        self.groups()
        return self.press("Enter", *wanted)

    def open_article(self, subject: str, *wanted: str) -> str:
        """The first of the thread whose line has this text."""
        found = re.search(rf"(?m)^\D*(\d+) .*{re.escape(subject)}", self.wait_for(subject))
        assert found
        return self.press(" ".join(found[1]) + " Enter Enter", "Lines ", *wanted)

    def follow_up(self, text: str) -> str:
        """Quotes the open article.  Returns the screen with the outcome."""
        self.will_type(text)
        self.press("f", "p=post")
        return self.press("p", re.compile(r"Article posted|441|[Pp]osting failed"))

    def reply_by_mail(self, text: str) -> str:
        self.will_type(text)
        self.press("r", "s=send")
        return self.press("s")

    def supersede(self, text: str) -> str:
        """Adds to the open article."""
        self.will_type(text)
        self.press("D", "supersede")
        self.press("s", "p=post")
        return self.press("p")

    def cancel(self) -> str:
        self.press("D", "supersede")
        self.press("d", "e=edit")
        return self.press("d")


class Slrn(Terminal):
    def __init__(
        self, home: Path, port: int, group: str, password: str = "", settings: str = "", **size: int
    ) -> None:
        home.mkdir(parents=True, exist_ok=True)
        (home / ".jnewsrc").write_text(f"{dotted(group)}:\n")
        login = f'nnrpaccess "{LOOPBACK}" "{LOGIN}" "{password}"\n' if password else ""
        (home / ".slrnrc").write_text(
            f'{printed_setup("slrn")}set realname "{NAME}"\n{login}{settings}'
        )
        server = ("--nntp", "-h", LOOPBACK, "-p", str(port))
        super().__init__(home, "slrn", *server, "-f", ".jnewsrc", **size)

    def groups(self, *wanted: str) -> str:
        return self.wait_for("News Groups", *wanted)

    def open_group(self, *wanted: str) -> str:
        self.groups()
        return self.press("Space", "Group:", *wanted)

    def open_article(self, subject: str, *wanted: str) -> str:
        """The first whose subject has this text, which must be ASCII."""
        self.press("s", "Subject search")
        self.keys("C-u", subject, "Enter")
        return self.press("Space", "Subject: ", *wanted)

    def follow_up(self, text: str) -> str:
        self.will_type(text)
        self.press("f", "followup")
        self.press("y", "Post the message")
        return self.press("y", re.compile(r"Posting\.\.\.done|441|rejected"))

    def reply_by_mail(self, text: str) -> str:
        self.will_type(text)
        self.press("r", "reply")
        self.press("y", "Continue anyway")
        self.press("y", "Mail the message")
        return self.press("y")

    def supersede(self, text: str) -> str:
        """Adds to the open article."""
        self.will_type(text)
        self.press("M-C-s", "supersede")
        self.press("y", "Post the message")
        return self.press("y")

    def cancel(self) -> str:
        self.press("M-C-c", "cancel")
        return self.press("y")


class NeoMutt(Terminal):
    def __init__(
        self, home: Path, port: int, group: str, password: str = "", settings: str = "", **size: int
    ) -> None:
        (home / "Mail").mkdir(parents=True, exist_ok=True)
        (home / ".newsrc").write_text(f"{dotted(group)}:\n")
        login = f"set nntp_user={LOGIN} nntp_pass={password}\n" if password else ""
        (home / ".neomuttrc").write_text(
            f"{printed_setup('NeoMutt', port)}"
            f'set sleep_time=0 include=yes fast_reply=yes from="{NAME} <{ADDRESS}>"\n'
            f"{login}{settings}"
        )
        super().__init__(home, "neomutt", "-G", **size)

    def groups(self, *wanted: str) -> str:
        return self.wait_for("ewsgroups", *wanted)

    def open_group(self, *wanted: str) -> str:
        self.groups()
        return self.press("Enter", "Msgs:", *wanted)

    def open_article(self, subject: str, *wanted: str) -> str:
        """The first whose line has this text."""
        found = re.search(rf"(?m)^ *(\d+) .*{re.escape(subject)}", self.wait_for(subject))
        assert found
        return self.press(" ".join(found[1]) + " Enter Enter", "Subject: ", *wanted)

    def follow_up(self, text: str) -> str:
        self.will_type(text)
        self.keys(":exec followup-message", "Enter")
        self.wait_for("Compose")
        return self.press("y", re.compile(r"Article posted|441|Can't post"))

    def reply_by_mail(self, text: str) -> str:
        self.will_type(text)
        self.press("r", "Compose")
        return self.press("y")


GNUS_START = """;; -*- coding: utf-8; lexical-binding: t -*-
(require 'gnus) (require 'gnus-msg) (require 'gnus-sum) (require 'gnus-group)
(setq user-full-name "{name}" user-mail-address "{address}" gnus-agent nil
      gnus-message-highlight-citation nil) ; which recurses without end in batch mode
{setup}
(dolist (question '(y-or-n-p yes-or-no-p)) (advice-add question :override (lambda (_) t)))
(defun show (buffer)
  (with-current-buffer buffer
    (goto-char (point-min))
    (while (not (eobp))
      (unless (invisible-p (point)) (princ (string (following-char))))
      (forward-char))))
(gnus)
(gnus-group-unsubscribe-group "{group}") ; which toggles
(gnus-group-list-all-groups)
(show gnus-group-buffer)
(gnus-group-read-group t t "{group}")
"""


class Gnus:
    """Emacs in batch mode.  Each call starts it afresh and opens the group."""

    def __init__(self, home: Path, port: int, group: str, password: str = "") -> None:
        self.home = home
        self._env = environment(home)
        self._start = GNUS_START.format(
            name=NAME, address=ADDRESS, setup=printed_setup("Gnus", port), group=dotted(group)
        )
        if password:
            (home / ".authinfo").write_text(f"machine {LOOPBACK} login {LOGIN} password {password}")

    def run(self, lisp: str) -> str:
        """Returns the group buffer, and what `(show BUFFER)` printed."""
        (self.home / "steps.el").write_text(self._start + lisp)
        done = subprocess.run(
            ["emacs", "--batch", "--load", self.home / "steps.el"],
            env=self._env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=2 * PATIENCE,
            check=False,
        )
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    def read(self, number: int) -> str:
        """The group buffer, the summary and that article."""
        return self.run(
            f"(gnus-summary-goto-article {number})"
            "(show gnus-summary-buffer) (show gnus-article-buffer)"
        )

    def follow_up(self, number: int, text: str) -> str:
        typed = json.dumps(f"\n{text}\n", ensure_ascii=False)
        return self.run(
            f"(gnus-summary-goto-article {number}) (gnus-summary-followup-with-original 1)"
            f"(goto-char (point-max)) (insert {typed}) (message-send-and-exit)"
        )
