"""Real Pan, driven by mouse and keys.

Its screen is read by OCR, so wait for plain English words.  A selected row cannot be read.
"""

import csv
import re
from pathlib import Path

from .desktop import Desktop
from .newsreaders import ADDRESS, NAME, printed_setup
from .server import LOOPBACK

SERVERS = """<?xml version="1.0" encoding="utf-8" ?>
<server-properties><server id="1">
  <host>{host}</host><port>{port}</port><connection-limit>2</connection-limit>
  <newsrc>newsrc</newsrc><rank>1</rank><use-ssl>0</use-ssl>
</server></server-properties>
"""

POSTING = f"""<?xml version="1.0" encoding="utf-8" ?>
<posting><profiles><profile name="bo">
  <username>{NAME}</username><address>{ADDRESS}</address><server>1</server>
  <attribution>On %d, %n wrote:</attribution>
</profile></profiles></posting>
"""

PREFERENCES = f"""<?xml version="1.0" encoding="utf-8" ?>
<preferences>
<flag name='expand-threads-when-entering-group' value='true'/>
<flag name='spellcheck-enabled' value='false'/>
<string name='mailer-mode' value='custom'/>
<string name='custom-mailer' value='{printed_setup("Pan").strip()}'/>
<geometry name='main-window' w='1280' h='900'/>
<int name='main-window-hpane-position' value='330'/>
<int name='main-window-vpane-position' value='230'/>
</preferences>
"""


class Pan(Desktop):
    def __init__(self, home: Path, port: int) -> None:
        super().__init__(home, port)
        self.folder = home / ".pan2"
        self.folder.mkdir(exist_ok=True)
        (self.folder / "servers.xml").write_text(SERVERS.format(host=LOOPBACK, port=port))
        (self.folder / "posting.xml").write_text(POSTING)
        (self.folder / "preferences.xml").write_text(PREFERENCES)

    def start(self) -> None:
        self.launch("pan")
        self.wait_for("Subscribed")
        self._focus("^Pan")

    def quit(self) -> None:
        self.xdotool("key", "ctrl+q")

    def _focus(self, title: str) -> None:
        """There is no window manager to do it."""
        self.xdotool("search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync")

    def words(self) -> list[tuple[str, int, int]]:
        """Each word on the screen, with the place of its left end."""
        large = self.home / "large.pgm"
        self._run("import", "-silent", "-window", "root", "-resize", "200%", "-depth", "8", large)
        table = self._run("tesseract", large, "-", "--psm", "11", "tsv").splitlines()
        return [
            (row["text"], int(row["left"]) // 2, (int(row["top"]) + int(row["height"]) // 2) // 2)
            for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
            if row["text"].strip()
        ]

    def find(self, pattern: str) -> list[tuple[int, int]]:
        """The places of the words that match, from the top."""
        places = [(x, y) for word, x, y in self.words() if re.search(pattern, word)]
        return sorted(places, key=lambda place: place[1])

    def wait_for(self, pattern: str, count: int = 1) -> list[tuple[int, int]]:
        """The same, once there are so many."""
        return self.wait_until(
            lambda: found if len(found := self.find(pattern)) >= count else [], pattern
        )

    def click(self, place: tuple[int, int]) -> None:
        self.xdotool("mousemove", place[0] + 10, place[1], "click", 1)

    def _choose(self, entry: str) -> None:
        self.click(self.wait_for("^Groups$")[0])
        self.click(self.wait_for(entry)[0])

    def subscribe(self, word: str) -> None:
        """To the group with this word in its name, which is then open."""
        self._choose("^Refresh$")

        def unfolded() -> list[tuple[int, int]]:
            self.xdotool("mousemove", 10, self.wait_for("^Other$")[0][1], "click", 1, "sleep", 1)
            return self.find(word)

        self.click(self.wait_until(unfolded, word)[0])
        self.click(self.wait_for("^Execute$")[0])  # which gets the last week's headers
        self.wait_for("^About$")
        self._choose("^Subscribe$")

    def fetch(self) -> None:
        """Gets new headers.  The group that was open is so again after a restart."""
        self.wait_for("^About$")
        self.xdotool("key", "shift+a")

    def write(self, key: str, text: str) -> None:
        """Quotes the open article, adds text and sends.  "f" follows up and "r" replies by mail."""
        self.xdotool("key", key)
        self._focus("^Post Article")
        self.wait_for("^Queue$")  # a tab that only this window has, so it has been drawn
        # The text is at the bottom.  A label would be no guide: the window behind has the same.
        shape = self.xdotool("getwindowfocus", "getwindowgeometry", "--shell")
        size = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", shape)}
        self.click((size["X"] + size["WIDTH"] // 2, size["Y"] + size["HEIGHT"] - 30))
        self.xdotool("key", "ctrl+End", "Return")
        self.xdotool("type", text)
        self.xdotool("key", "ctrl+Return")

    def follow_up(self, text: str) -> None:
        """With less text than is quoted."""
        self.write("f", text)
        self.click(self.wait_for("^Anyway$")[0])  # though it is mostly quoted text
