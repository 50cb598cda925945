"""Real Thunderbird, driven through Marionette, its own remote control.

with Thunderbird(tmp_path / "home", service.port) as reader:
    reader.subscribe(name)
    assert reader.open_group(name, 2) == [(0, "About this group"), (0, "Hej")]
    assert "the text" in reader.open_article("Hej")
    reader.follow_up("Svar")
"""

import json
import socket
from pathlib import Path
from typing import Any

from .desktop import CONTROL_PORT, PATIENCE, Desktop
from .newsreaders import ADDRESS, LOGIN, NAME
from .server import LOOPBACK

PREFERENCES = {
    "mail.accountmanager.accounts": "account1,account2",
    "mail.accountmanager.localfoldersserver": "server2",
    "mail.account.account1.server": "server1",
    "mail.account.account1.identities": "id1",
    "mail.account.account2.server": "server2",
    "mail.server.server1.type": "nntp",
    "mail.server.server1.hostname": LOOPBACK,
    "mail.server.server1.name": "Unseenet",
    "mail.server.server2.type": "none",
    "mail.server.server2.hostname": "Local Folders",
    "mail.server.server2.name": "Local Folders",
    "mail.server.server2.userName": "nobody",
    "mail.identity.id1.fullName": NAME,
    "mail.identity.id1.useremail": ADDRESS,
    "mail.identity.id1.valid": True,
    "mail.identity.id1.compose_html": False,
    "mail.identity.id1.fcc": False,
    # No dialogs, and no waiting for a network that is not there.
    "mail.provider.suppress_dialog_on_startup": True,
    "mail.shell.checkDefaultClient": False,
    "mail.spotlight.firstRunDone": True,
    "mail.rights.version": 1,
    "mail.inappnotifications.enabled": False,
    "mail.compose.attachment_reminder": False,
    "mailnews.start_page.enabled": False,
    "mailnews.show_send_progress": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.manage-offline-status": False,
    "offline.autoDetect": False,
    "marionette.port": CONTROL_PORT,
}

# What every script can use.
PRELUDE = """
const { MailServices } = ChromeUtils.importESModule("resource:///modules/MailServices.sys.mjs");
const main = Services.wm.getMostRecentWindow("mail:3pane");
const server = MailServices.accounts.getIncomingServer("server1");
const until = async find => {
  for (;;) {
    const found = find();
    if (found) return found;
    await new Promise(resolve => main.setTimeout(resolve, 100));
  }
};
const pane = await until(() => {
  const pane = main.document.getElementById("tabmail")?.currentAbout3Pane;
  return pane?.folderTree?.rowCount && pane;
});
const rows = () => [...Array(pane.gDBView?.rowCount ?? 0).keys()].map(
  i => [pane.gDBView.getLevel(i), pane.gDBView.getMsgHdrAt(i).mime2DecodedSubject]);
const message = () => pane.messageBrowser.contentWindow.getMessagePaneBrowser().contentDocument;
const composer = () => until(() => {
  const found = Services.wm.getMostRecentWindow("msgcompose");
  return found?.composeEditorReady && found;
});
"""


class Thunderbird(Desktop):
    def __init__(self, home: Path, port: int, password: str = "", **preferences: Any) -> None:
        super().__init__(home, port)
        self._password = password
        self._profile = home / "profile"
        self._profile.mkdir(exist_ok=True)
        every = PREFERENCES | {"mail.server.server1.port": port} | preferences
        every["mail.server.server1.always_authenticate"] = bool(password)
        lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in every.items()]
        (self._profile / "user.js").write_text("".join(lines))

    def start(self) -> None:
        control = ("--marionette", "--remote-allow-system-access")
        self.launch("thunderbird", "--no-remote", "--profile", str(self._profile), *control)
        self.wait_until(self._connect, "Marionette's greeting")
        self._call("WebDriver:NewSession", {"timeouts": {"script": PATIENCE * 1000}})
        self._call("Marionette:SetContext", {"value": "chrome"})
        self.run("main.moveTo(0, 0); main.resizeTo(1280, 900);")
        if self._password:
            self._store_password()

    def _store_password(self) -> None:
        self.run(
            """
            const login = Cc["@mozilla.org/login-manager/loginInfo;1"]
              .createInstance(Ci.nsILoginInfo);
            const origin = server.rootFolder.QueryInterface(Ci.nsIMsgNewsFolder).urlForSignon;
            await Services.logins.removeAllLoginsAsync();
            login.init(origin, null, origin, args[0], args[1], "", "");
            await Services.logins.addLoginAsync(login);
            """,
            LOGIN,
            self._password,
        )

    def trust_certificate(self) -> None:
        """Adds an exception in the account's server settings."""
        self.run(
            """
            main.MsgAccountManager("am-server.xhtml", server);
            const tabs = main.document.getElementById("tabmail");
            const check = await until(() => {
              const page = tabs.currentTabInfo.browser?.contentDocument;
              const found = page?.getElementById("contentFrame")?.contentDocument
                ?.getElementById("certCheck");
              return found?.hostname && !found.hidden && found;
            });
            check.fetchButton.click();
            await until(() => !check.addExceptionButton.hidden);
            main.setTimeout(() => check.addExceptionButton.click());
            const confirm = await until(() => {
              const window = Services.wm.getMostRecentWindow("mozilla:exceptiondialog");
              const button = window?.document.readyState == "complete"
                && window.document.querySelector("dialog")?.getButton("extra1");
              return button && !button.disabled && button;
            });
            confirm.click();
            await until(() => !check.removeExceptionButton.hidden);
            tabs.closeTab();
            """
        )

    def _connect(self) -> bool:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE + 10)
            if connection.connect_ex(self.control):
                return False
            self._stream = self._stack.enter_context(connection.makefile("rwb"))
        try:
            return bool(self._receive())
        except (EOFError, ConnectionResetError):
            return False

    def _receive(self) -> Any:
        length = b""
        while (octet := self._stream.read(1)) != b":":
            if not octet:
                raise EOFError
            length += octet
        return json.loads(self._stream.read(int(length)))

    def _call(self, command: str, parameters: dict[str, Any]) -> Any:
        packet = json.dumps([0, 1, command, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(packet), packet))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, f"{error['message']}; look in {self.home}"
        return result

    def run(self, script: str, *args: Any) -> Any:
        """Runs the body of an async function, which has `args` and what PRELUDE defines."""
        whole = f"const args = arguments; return (async () => {{{PRELUDE}{script}}})();"
        return self._call("WebDriver:ExecuteScript", {"script": whole, "args": args})["value"]

    def quit(self) -> None:
        self._call("Marionette:Quit", {"flags": ["eAttemptQuit"]})

    def subscribe(self, name: str) -> None:
        """Picks the group from the server's list, as the Subscribe dialog does."""
        self.run(
            """
            const list = server.QueryInterface(Ci.nsISubscribableServer);
            await new Promise(resolve => {
              list.subscribeListener = { OnDonePopulating: resolve };
              list.startPopulating(main.msgWindow, true, false);
            });
            if (!list.isSubscribable(args[0])) throw new Error(`${args[0]} is not listed`);
            list.subscribe(args[0]);
            list.commitSubscribeChanges();
            """,
            name,
        )

    def subscribed(self) -> list[str]:
        return self.run("return server.rootFolder.subFolders.map(folder => folder.name);")

    def open_group(self, name: str, count: int) -> list[tuple[int, str]]:
        """Fetches until it has count articles.  Each row's depth, and its subject without "Re:"."""
        found = self.run(
            """
            const folder = server.rootFolder.getChildNamed(args[0]);
            pane.displayFolder(folder);
            await until(() => pane.gFolder == folder && pane.gDBView);
            await new Promise(resolve => folder.getNewMessages(
              main.msgWindow, { OnStartRunningUrl() {}, OnStopRunningUrl: resolve }));
            pane.gViewWrapper.showThreaded = true;
            await until(() => {
              pane.commandController.doCommand("cmd_expandAllThreads");
              return rows().length >= args[1];
            });
            return rows();
            """,
            name,
            count,
        )
        return [(depth, subject) for depth, subject in found]

    def open_article(self, which: str | int) -> str:
        """That row, or the first with this subject.  Returns the text of the message pane."""
        return self.run(
            """
            const row = Number.isInteger(args[0]) ? args[0]
              : rows().findIndex(([, subject]) => subject == args[0]);
            if (row < 0) throw new Error(`no row is ${args[0]}: ${rows()}`);
            pane.threadTree.selectedIndex = -1;
            const before = await until(() => !message().body?.innerText && message());
            pane.threadTree.selectedIndex = row;
            await until(() => message() != before && message().readyState == "complete"
              && message().body?.innerText);
            return message().body.innerText;
            """,
            which,
        )

    def pictures(self) -> list[tuple[int, int]]:
        """The width and height of each picture that the open article shows."""
        script = "return [...message().images].map(i => [i.naturalWidth, i.naturalHeight]);"
        return [(width, height) for width, height in self.run(script)]

    def follow_up(self, text: str, *attachments: Path) -> None:
        """Quotes the open article, adds text and files, and sends.  Returns once it is sent."""
        self.run(
            """
            pane.commandController.doCommand("cmd_replyGroup");
            const draft = await composer(), editor = draft.GetCurrentEditor();
            editor.endOfDocument();
            editor.insertText(args[0]);
            await draft.AddAttachments(args[1].map(url => Object.assign(
              Cc["@mozilla.org/messengercompose/attachment;1"].createInstance(Ci.nsIMsgAttachment),
              { url })));
            draft.setTimeout(() => draft.SendMessage());
            await until(() => draft.closed);
            """,
            text,
            [path.as_uri() for path in attachments],
        )
