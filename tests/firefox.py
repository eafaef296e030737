"""An ordinary Firefox, driven through WebDriver BiDi. Playwright cannot drive the one that Debian has."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count

from websockets.sync.client import connect

ENTER = "\ue007"
PATIENCE_SECONDS = 60
SETTINGS = {
    "remote.prefs.recommended": False,  # those would let a file read other files, as a reader's cannot
    "focusmanager.testmode": True,  # a window that is never shown still has the focus
    "browser.newtabpage.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.startup.page": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    # With these it reaches no host by name, and so none of its maker's services.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
}
_SHOWN = "[...document.querySelectorAll({})].filter(node => node.checkVisibility())"
_TEXT = r"node.textContent.trim().replace(/\s+/g, ' ')"


class BidiError(Exception):
    pass


def wait_for(read, is_right=bool):
    """Read until the value is right, and return it. A page that is being left cannot be read."""
    deadline, value = time.monotonic() + PATIENCE_SECONDS, None
    while time.monotonic() < deadline:
        with suppress(BidiError):
            if is_right(value := read()):
                return value
        time.sleep(0.05)
    raise AssertionError(f"Firefox still gives {value!r}")


@contextmanager
def started(program, profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in SETTINGS.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    notice = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen(command) as process:
        try:
            address = json.loads(wait_for(lambda: notice.exists() and notice.read_text()))
            url = "ws://{ws_host}:{ws_port}/session".format_map(address)
            with connect(url, proxy=None, open_timeout=PATIENCE_SECONDS, ping_interval=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()


class Firefox:
    """`faults` gathers what the console complains of, and the errors of scripts."""

    def __init__(self, socket):
        self._socket, self._numbers, self.faults = socket, count(), []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._context = None

    def open(self, url):
        """Open a page in a new tab, in place of the last, which may still be loading."""
        if self._context:
            self._ask("browsingContext.close", context=self._context)
        self._context = self._ask("browsingContext.create", type="tab")["context"]
        self.faults.clear()
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def go_back(self):
        self._ask("browsingContext.traverseHistory", context=self._context, delta=-1)

    def value_of(self, expression):
        return json.loads(self._evaluate(f"JSON.stringify({expression})")["value"])

    def expect(self, selector, texts):
        """Wait until these are the texts of all that is shown and matches."""
        shown = f"{_SHOWN.format(json.dumps(selector))}.map(node => {_TEXT})"
        wait_for(lambda: self.value_of(shown), lambda found: found == texts)

    def click(self, selector, text=""):
        """Click, with the mouse, the first match whose text starts so."""
        wanted = f"{_SHOWN.format(json.dumps(selector))}.find(node => {_TEXT}.startsWith({json.dumps(text)}))"
        scrolled = f"(node => (node?.scrollIntoView({{block: 'center'}}), node))({wanted})"
        node = wait_for(lambda: self._evaluate(scrolled).get("sharedId"))
        origin = {"type": "element", "element": {"sharedId": node}}
        press = ({"type": step, "button": 0} for step in ("pointerDown", "pointerUp"))
        self._act("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *press])

    def type(self, keys):
        self._act("key", [{"type": step, "value": key} for key in keys for step in ("keyDown", "keyUp")])

    def fill(self, selector, text):
        """Replace a box's text at once, as pasting does."""
        self.click(selector)
        self._evaluate("document.activeElement.select()")
        self._evaluate(f"document.execCommand('insertText', false, {json.dumps(text)})")

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._ask("input.performActions", context=self._context, actions=[source])

    def _evaluate(self, expression):
        target = {"context": self._context}
        answer = self._ask("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]

    def _ask(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(PATIENCE_SECONDS))).get("id") != number:
            if message.get("params", {}).get("level") in ("warn", "error"):
                self.faults.append(message["params"]["text"])
        if message["type"] == "error":
            raise BidiError(message["message"])
        return message["result"]
