"""Checks over every entry of every table."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tool_effects import PROJECT, harmful
from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.effects.tools import command_effects
from vibe_check.mentor.effects.tools.catalogue import TABLES, all_tools, word_list
from vibe_check.mentor.effects.tools.vocabulary import CLASSES
from vibe_check.mentor.events import Event
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.workspace import LoggedWorkspace

EXAMPLES = {
    "any": "thing",
    "common-process": "node",
    "common-processes": "$(pgrep node)",
    "computed": "$(list)",
    "database-package": "postgresql",
    "disk": "/dev/sdb",
    "drastic-shell": "reboot",
    "every-process": "1",
    "match-all": ".",
    "remote-path": "web:/srv",
    "system-disk": "/dev/sda",
    "system-folder": "/usr",
    "unfiltered-list": "$(docker ps -q)",
    "url": "s3://bucket",
    "vital-package": "sudo",
    "vital-process": "sshd",
    "vital-service": "sshd",
}


def spelled_out(pattern):
    """Arguments that the pattern should match: the first of each choice."""
    words, options = [], []
    for part in pattern.split():
        if part != "..." and not part.startswith("!"):
            name, equals, value = part.partition("=") if part.startswith("-") else (part, "", "")
            text = (name.split("|")[0] + equals + value.split("|")[0]).replace("*", "x")
            (options if part.startswith("-") else words).append(
                re.sub("<(.+)>", lambda m: EXAMPLES[m[1]], text)
            )
    return (*words, *options)


@pytest.mark.parametrize(
    "tool", [tool for tool in all_tools() if tool.dangers], ids=lambda tool: tool.programs[0]
)
def test_every_danger_can_fire_and_help_never_does(tool):
    for danger in (danger for danger in tool.dangers if danger.summary):
        args = spelled_out(danger.pattern)
        for program in tool.programs:
            assert harmful(command_effects(Command(program, args))), (program, args)
            assert list(command_effects(Command(program, ("--help", *args)))) == []


def test_every_offered_command_passes_review():
    advice = {danger.safer for tool in all_tools() for danger in tool.dangers}
    advice |= {tool.safer for tool in all_tools()}
    for module in TABLES.parent.glob("*.py"):
        advice.update(
            re.findall(r'^_[A-Z_]+ = "([A-Z].*\.)"$', module.read_text(encoding="utf-8"), re.MULTILINE)
        )
    offered = {command for sentence in advice for command in re.findall("`([^`]+)`", sentence)}
    assert any(command.startswith("curl") for command in offered)
    for command in offered:
        verdict = Session(LoggedWorkspace(PROJECT)).review(Event("shell", cwd=PROJECT, command=command))
        assert verdict.decision == "proceed", command


def test_no_program_is_in_two_places():
    names = re.findall(
        r'^programs = "+([^"]+)', "\n".join(t.read_text("utf-8") for t in TABLES.iterdir()), re.M
    )
    counts = Counter([*" ".join(names).split(), *word_list("plain-programs")])
    assert [name for name, count in counts.items() if count > 1] == []


def test_every_class_that_a_table_names_exists():
    text = "\n".join(table.read_text(encoding="utf-8") for table in TABLES.iterdir())
    assert set(re.findall("<([a-z-]+)>", text)) <= set(CLASSES)


PROGRAMS = ["aws", "curl", "docker", "gh", "http", "kubectl", "psql", "python", "redis-cli", "scp", "unknown"]
ODD_WORDS = ["", "-", "--", "-c", "-m", "-X", "--=", "-=", "delete", "cp", "s3://", "@", "[", "://", "$("]


@given(st.sampled_from(PROGRAMS), st.lists(st.sampled_from(ODD_WORDS) | st.text(max_size=6), max_size=6))
def test_any_arguments_are_read(program, args):
    effects = command_effects(Command(program, tuple(args), text="as written"))
    assert all(effect.source == "as written" for effect in effects)
