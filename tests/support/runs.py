"""Write a run as a list of event-log lines, and hear what the mentor says about it."""

from vibe_check.mentor.sessions.event_log import event_from_dict
from vibe_check.mentor.sessions.replay import replay

PYTEST_FAILS = """\
=================================== FAILURES ===================================
________________________________ test_discount _________________________________
    def test_discount():
>       assert price(250, "SPRING") == 212.5
E       assert 250 == 212.5
=========================== short test summary info ============================
FAILED tests/test_cart.py::test_discount - assert 250 == 212.5
========================= 7 failed, 41 passed in 0.52s =========================
"""
PYTEST_PASSES = "................................................\n48 passed in 0.49s\n"


def prompt(text):
    return {"type": "prompt", "text": text}


def rule(text):
    return {"type": "rule", "text": text}


def stop(text):
    return {"type": "stop", "text": text}


def shell(command, output="", exit_code=0):
    return {"type": "shell", "command": command, "output": output, "exit_code": exit_code}


def read(path, output="text\n", **fields):
    return {"type": "read", "path": path, "output": output, **fields}


def edit(path, old, new, output="ok", failed=False):
    return {"type": "edit", "path": path, "old": old, "new": new, "output": output, "failed": failed}


def write(path, content):
    return {"type": "write", "path": path, "content": content, "output": "ok", "failed": False}


def tool(name, output, failed=False, **arguments):
    return {"type": "tool", "name": name, "input": arguments, "output": output, "failed": failed}


def failing_tests():
    return shell("pytest", PYTEST_FAILS, 1)


def passing_tests():
    return shell("pytest", PYTEST_PASSES)


def fix(number=1, path="src/cart.py"):
    return edit(path, f"rate = {number}", f"rate = {number + 1}")


def code(lines):
    return "".join(f"value_{number} = compute({number})\n" for number in range(lines))


def as_event(record, cwd="/srv/shop"):
    return event_from_dict({"session": "s", "cwd": cwd, **record})


def verdicts(*records, **options):
    """Each verdict that is not `proceed`, by its line."""
    replayed = replay(enumerate(map(as_event, records), 1), **options)
    return {item.line: item.verdict for item in replayed if item.verdict.decision != "proceed"}


def raised(*records, trait=None):
    """The line and id of each signal."""
    return [
        (line, signal.id)
        for line, verdict in verdicts(*records).items()
        for signal in verdict.signals
        if trait in (None, signal.trait)
    ]
