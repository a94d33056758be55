"""Drives headless Chromium over the DevTools protocol, on a pair of pipes."""

import contextlib
import json
import os
import select
import shutil
import signal
import time

# The sandbox cannot start as root or in most containers. No host name resolves, so nothing is ever fetched.
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
ERROR_EVENTS = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
TIMEOUT = 60  # seconds


def find_chromium():
    return shutil.which("chromium") or shutil.which("google-chrome") or shutil.which("chromium-browser")


class Browser:
    """One tab. `events` contains the DevTools events received since the last `open`."""

    def __init__(self, profile):
        commands, self.to_browser = os.pipe()
        self.from_browser, replies = os.pipe()
        # Chromium reads descriptor 3 and writes descriptor 4. Duplicating through 200 and 201 prevents one
        # from overwriting the other.
        descriptor_pairs = [(commands, 200), (replies, 201), (200, 3), (201, 4)]
        actions = [(os.POSIX_SPAWN_DUP2, *descriptor_pair) for descriptor_pair in descriptor_pairs]
        actions += [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        program = find_chromium()
        argv = [program, *FLAGS, f"--user-data-dir={profile}", "about:blank"]
        self.process = os.posix_spawn(program, argv, os.environ, file_actions=actions)
        os.close(commands)
        os.close(replies)
        self.read_buffer, self.call_count, self.events, self.session = b"", 0, [], {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        """Requests a clean shutdown before killing, so that Chromium removes its temporary files."""
        with contextlib.suppress(BrokenPipeError):
            os.write(self.to_browser, b'{"id": 0, "method": "Browser.close"}\0')
        deadline = time.monotonic() + 5
        while not os.waitpid(self.process, os.WNOHANG)[0]:
            if time.monotonic() > deadline:
                os.kill(self.process, signal.SIGKILL)
            time.sleep(0.02)
        os.close(self.to_browser)
        os.close(self.from_browser)

    def receive(self):
        while b"\0" not in self.read_buffer:
            assert select.select([self.from_browser], [], [], TIMEOUT)[0], "the browser timed out"
            chunk = os.read(self.from_browser, 1 << 20)
            assert chunk, "the browser has exited"
            self.read_buffer += chunk
        text, self.read_buffer = self.read_buffer.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.call_count += 1
        command = {"id": self.call_count, "method": method, "params": params, **self.session}
        os.write(self.to_browser, json.dumps(command).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.call_count:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def resize(self, width):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False
        )

    def open(self, path, width=1200):
        self.resize(width)
        self.events.clear()
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self.get_events("Page.loadEventFired"):
            self.receive()
        self.run("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def get_events(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def get_errors(self):
        """Uncaught exceptions and all console messages."""
        self.run("0")
        return self.get_events(*ERROR_EVENTS)

    def get_requests(self):
        urls = [event["request"]["url"] for event in self.get_events("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith("data:")]

    def run(self, expression):
        response = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in response, response
        return response["result"].get("value")

    def map_elements(self, selector, expression):
        """The value of `expression` for each visible element `e` that matches `selector`."""
        visible = "e => e.getClientRects().length"
        return self.run(
            f"[...document.querySelectorAll({json.dumps(selector)})].filter({visible}).map(e => {expression})"
        )

    def get_texts(self, selector):
        return self.map_elements(selector, "e.innerText ?? e.textContent")

    def hover(self, selector, x_fraction=0.5):
        """Moves the mouse onto an element, at `x_fraction` of its width."""
        box = self.run(
            f"(e => (e.scrollIntoView({{block: 'center'}}), e.getBoundingClientRect().toJSON()))"
            f"(document.querySelector({json.dumps(selector)}))"
        )
        position = {"x": box["x"] + x_fraction * box["width"], "y": box["y"] + box["height"] / 2}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **position)
        return position

    def click(self, selector, x_fraction=0.5):
        position = self.hover(selector, x_fraction)
        for event_type in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=event_type, button="left", clickCount=1, **position)

    def type(self, selector, text):
        self.click(selector)
        self.call("Input.insertText", text=text)
