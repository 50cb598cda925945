"""The demo of contrib/quickstart: a real node on loopback, two feeds, a conversation, a private
message and a pull.

Usage: PYTHONPATH=tests python contrib/demo.py NEW-FOLDER
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from harness import ADA, BO, CY, HOUR, MINUTE, Article, Leaf, Node, now, program
from harness.feeds import feed, line, share
from harness.private import message, start
from harness.reader import Service
from harness.server import LOOPBACK

WELCOME = """\
This conversation was signed a moment ago and given to a real Unseenet node.
unseen-pull fetched it, and checked every signature, stamp and ripening proof.

It is now in a spool on your disk, where any newsreader can read it offline.
"""

PRIVATE = """\
This message was sealed to your key, so the node could not read it.
On your disk it is encrypted too. A newsreader gets it after a login.
"""

GOING_LIVE = f"""\
To read the real network, install and start Tor (Debian: sudo apt install tor), then:

    sudo make -C {os.path.relpath(program("unseen-pull").parent)} install
    unseen-pull
    unseen-serve --listen 127.0.0.1:1119

and point a newsreader at that port.  The README goes on to posting and an hourly timer.
"""


def conversation() -> list[Article]:
    began = now() - 3 * HOUR
    ada = ADA.but(date=began)
    soren = BO.but(name="Søren Ærø", date=began + 50 * MINUTE)
    cy = CY.but(date=began + 2 * HOUR)
    talk = ada.manifest("demo.talk", title="Talk about anything", reactions="any")
    kitchen = soren.manifest("demo.kitchen", title="Recipes, in any language")

    welcome = ada.post(talk, "Welcome to Unseenet", WELCOME)
    question = soren.reply(welcome, "Anyone can call themselves Ada. How do I know it is you?\n")
    answer = ada.reply(
        question,
        "> How do I know it is you?\n\nBy my key. My address here is made from its fingerprint.\n",
        date=cy.date,
    )
    recipe = soren.post(kitchen, "Rødgrød 日本", "Boil 1 kg of berries with 2 kg of sugar.\n")
    thanks = cy.reply(recipe, "Two kilos? Are you sure?\n")
    mended = soren.edit(recipe, "Boil 1 kg of berries with 200 g of sugar.\n", date=now())
    chains = [author.ripe() for author in (ada, soren, cy)]
    posts = [welcome, question, answer, cy.react(welcome), recipe, thanks, mended]
    feeds = [feed(ada, title="Ada's days"), feed(soren, title="Søren's kitchen")]
    note = line(ada, feeds[0], "Moved my leaf to the box under the stairs")
    entry = soren.post(feeds[1], "Rye bread takes three days", "It is worth every one of them.\n")
    entries = [note, entry, cy.reply(entry, "May I have the recipe?\n"), share(ada, mended)]
    return [*chains, talk, kitchen, *posts, *feeds, *entries]


def command_line(leaf: Leaf, name: str, *arguments: str) -> str:
    paths = [os.path.relpath(path) for path in (program(name), leaf.config, leaf.state)]
    return shlex.join([paths[0], "-c", paths[1], "-d", paths[2], *arguments])


def show(leaf: Leaf, name: str, *arguments: str) -> None:
    print(f"\n$ {shlex.join([name, *arguments])}", flush=True)
    leaf.run(name, *arguments, stdout=None, stderr=None)


def set_up_tin(home: Path, password: str) -> None:
    """There is no .newsrc, so tin asks the leaf which groups to start with."""
    (home / ".newsauth").touch(0o600)
    (home / ".newsauth").write_text(f"{LOOPBACK} {password} demo\n")
    (home / ".tin").mkdir()
    (home / ".tin" / "tinrc").write_text(
        "# tin configuration file V1.3.18\n"
        "mail_address=Demo <demo@example.org>\n"
        "mm_network_charset=UTF-8\n"
    )


def tin_command(port: int) -> list[str]:
    return ["tin", "-r", "-g", LOOPBACK, "-p", str(port)]


def open_in_tin(leaf: Leaf) -> None:
    input("\nOr press Enter to open it now (in tin, Enter opens and q goes back). ")
    with Service(leaf) as service:
        terminal = {"TERM": os.environ.get("TERM", "xterm")}
        subprocess.run(tin_command(service.port), env=leaf.env | terminal, check=False)


def say_how_to_read(leaf: Leaf) -> None:
    print("\nTo read the demo in a newsreader, type:\n")
    print("   ", command_line(leaf, "unseen-serve", "--listen", f"{LOOPBACK}:1119"), "&")
    print(f"    HOME={shlex.quote(str(leaf.home))}", shlex.join(tin_command(1119)))


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    articles = conversation()
    with Leaf(folder / "home") as leaf:
        with Node(folder / "node") as node:
            node.load(*articles)
            print(f"A real unseenet-node is running on {LOOPBACK}:{node.port}, without Tor.")
            leaf.configure({"name": "demo", "address": node.address, "key": node.key})
            password = start(leaf, CY)
            print(
                "You are Cy, with a ripened key and private mail on. A push publishes your inbox."
            )
            show(leaf, "unseen-push")
            private = message(ADA, CY, "Just between us", PRIVATE)
            node.load(private)
            show(leaf, "unseen-pull", "-v")
            show(leaf, "unseen-ctl", "follow", ADA.fingerprint, BO.fingerprint)
            show(leaf, "unseen-ctl", "subscribe", "demo.talk", "demo.kitchen")
        show(leaf, "unseen-ctl", "groups", "--sort", "active")
        show(leaf, "unseen-ctl", "list", "demo.*")
        show(leaf, "unseen-ctl", "show", next(a.id for a in articles if a.header("Subject")))
        show(leaf, "unseen-ctl", "show", private.id)

        set_up_tin(leaf.home, password)
        print(f"\n{GOING_LIVE}", end="")
        say_how_to_read(leaf)
        if sys.stdin.isatty() and sys.stdout.isatty() and shutil.which("tin"):
            open_in_tin(leaf)


if __name__ == "__main__":
    # However it is stopped, it stops the servers that it started.
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        main(Path(sys.argv[1]).resolve())
    except (KeyboardInterrupt, EOFError):
        sys.exit(1)
