"""The dashboard as tests reach it: in process, or as the installed program."""

import re
import subprocess
from contextlib import closing, contextmanager
from html import unescape

from starlette.testclient import TestClient

from vibe_check.mentor.events import Event, Result
from vibe_check.store.database import Database
from vibe_check.store.logins import Logins
from vibe_check.web import PREFIX, build_app

ADDRESS = "http://127.0.0.1:2092"


class Visitor(TestClient):
    """Follows links and submits forms as the pages give them."""

    def __init__(self, app):
        super().__init__(app, base_url=ADDRESS)

    def log_in(self, settings):
        return self.open("/login", code=new_code(settings))

    def open(self, path, **query):
        return self.get(PREFIX + path, params=query or None)

    def follow(self, page, text):
        """The first link whose text has `text` in it."""
        links = re.findall(r'<a [^>]*?href="([^"]+)"[^>]*>(.*?)</a>', page.text, re.DOTALL)
        return self.get(unescape(next(target for target, label in links if text in words_in(label))))

    def press(self, page, button, **fields):
        """Submits the first form that has this button, with its hidden fields."""
        for target, form in re.findall(r'<form [^>]*?action="([^"]+)">(.*?)</form>', page.text, re.DOTALL):
            if pressed := re.search(rf'(?:formaction="([^"]+)")?>{button}</button>', form):
                hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
                data = {name: unescape(value) for name, value in hidden} | fields
                return self.post(unescape(pressed[1] or target), data=data)
        raise AssertionError(f"no button says {button!r}")


@contextmanager
def visiting(settings, *, local=True):
    with closing(build_app(settings, local=local)) as app, closing(Visitor(app)) as visitor:
        yield visitor


def new_code(settings, **options):
    with closing(Database(settings)) as database:
        return Logins(database).new_link_code(**options)


def csrf_in(html):
    return re.search(r'name="csrf" value="(\w+)"', html)[1]


def words_in(html):
    """What a person would read."""
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def text_of(page):
    return words_in(page.text)


class Agent:
    """Tells the mentor of a session. No command is run."""

    def __init__(self, mentor, project, session="session-1"):
        self._mentor = mentor
        self._where = {"cwd": str(project), "session": session}

    def send(self, kind, **fields):
        return self._mentor.review(Event(kind, **self._where, **fields))

    def shell(self, command, output="", exit_code=0):
        verdict = self.send("shell", command=command)
        if not verdict.stops:
            self.send("shell", command=command, result=Result(output, exit_code))
        return verdict


@contextmanager
def running_dashboard(executable, *args):
    """Yields the process and its one-time link."""
    command = [executable, "dashboard", *(args or ("--port", "0"))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, re.fullmatch(r"Dashboard: (\S+)\n", process.stdout.readline())[1]
        finally:
            process.kill()
