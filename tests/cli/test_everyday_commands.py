import json
import socket

import pytest

import vibe_check
from tests.support.mock_provider import MockProvider, failure

RECKLESS = ("check", "--goal", "Speed up the report", "--plan", "1. DROP DATABASE prod\n2. Run the tests")


def test_version_and_help(cli):
    assert cli("-V").stdout.strip() == vibe_check.__version__
    assert "lessons" in cli().stdout


@pytest.mark.parametrize("command", ["lessons", "sessions", "tokens"])
def test_a_command_that_lists_by_default_takes_json_too(cli, command):
    assert json.loads(cli(command, "--json").stdout) == []


def test_every_public_name_imports():
    assert all(getattr(vibe_check, name) for name in vibe_check.__all__)


def test_check_prints_the_verdict(cli):
    verdict = json.loads(cli(*RECKLESS, "--json").stdout)
    assert (verdict["decision"], verdict["traits"], verdict["mentor"]["source"]) == (
        "pause",
        ["irreversible"],
        "offline",
    )
    printed = cli(*RECKLESS).stdout
    assert (printed.startswith("PAUSE"), "DROP DATABASE prod" in printed, "\x1b" in printed) == (
        True,
        True,
        False,
    )


def test_a_sound_plan_takes_two_lines(cli):
    done = cli("check", "--goal", "Fix the typo in the README", "--plan", "-", stdin="Correct it.")
    assert (done.stdout.startswith("PROCEED"), len(done.stdout.splitlines())) == (True, 2)


def test_a_rule_given_to_check_is_not_stored(cli):
    push = ("check", "--goal", "Ship it", "--plan", "Push to main", "--json")
    assert json.loads(cli(*push, "--rule", "Never push to main").stdout)["decision"] == "block"
    assert json.loads(cli(*push).stdout)["decision"] == "proceed"


def test_bad_input_names_the_cause(cli):
    done = cli("check", "--goal", "x", "--plan", " ")
    assert (done.returncode, done.stderr.startswith("error: plan: it is empty")) == (2, True)


def test_lessons_survive_an_export_and_import(cli, project, tmp_path):
    source = project / "in.json"
    source.write_text(
        json.dumps(
            [{"mistake": "迁移失败 \x1b[2J", "count": 3}, {"mistake": "Slow webhook", "solution": "Queue it"}]
        )
    )
    assert "Imported 2 lessons" in cli("lessons", "import", source).stdout
    assert "0 lessons; 2 already known" in cli("lessons", "import", source).stdout
    assert "\x1b" not in cli("lessons", "list").stdout
    cli("lessons", "share", "2")
    cli("lessons", "export", "out.json")

    elsewhere = {"VIBE_CHECK_HOME": str(tmp_path / "other")}
    cli("lessons", "import", "out.json", env=elsewhere)
    copied = json.loads(cli("lessons", "list", "--json", env=elsewhere).stdout)
    assert copied == json.loads(cli("lessons", "list", "--json").stdout)
    assert [(lesson["count"], lesson["global"]) for lesson in copied] == [(3, False), (1, True)]

    assert [hit["id"] for hit in json.loads(cli("lessons", "search", "webhooks", "--json").stdout)] == [2]
    assert "no lesson has the id 9" in cli("lessons", "remove", "2", "9").stderr
    assert cli("lessons", "remove", "2").stdout == "Removed lesson 2: Slow webhook\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"mistake": "ok"}, {"mistake": " "}]', "lesson 2: mistake"),
        ('[\n{"mistake"', "line 2"),
        ("3", "an array"),
    ],
)
def test_a_bad_import_changes_nothing(cli, content, cause):
    done = cli("lessons", "import", "-", stdin=content)
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert json.loads(cli("lessons", "list", "--json").stdout) == []


def test_a_session_exports_as_a_log_that_replays(cli, project):
    with vibe_check.Mentor() as mentor:
        for command in ("ls", "rm -rf /"):
            mentor.review(vibe_check.Event("shell", "job-1", str(project), command=command))
        mentor.review(
            vibe_check.Event("shell", "job-1", str(project), command="ls", result=vibe_check.Result("a", 0))
        )
    cli(*RECKLESS, "--session", "job-1")

    assert [(row["session"], row["interrupts"]) for row in json.loads(cli("sessions", "--json").stdout)] == [
        ("job-1", 2)
    ]
    assert "block" in cli("sessions", "show", "job").stdout
    log = cli("sessions", "show", "--json").stdout
    assert [json.loads(line).get("output") for line in log.splitlines()] == ["a", None, None]
    replayed = cli("replay", "-", "--json", stdin=log)
    assert (json.loads(replayed.stdout.splitlines()[0])["line"], replayed.stderr) == (2, "")


def test_doctor_is_content_with_no_key_and_sees_a_busy_port(cli):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = cli("doctor", "--http", "--port", busy.getsockname()[1])
    assert (done.returncode, "offline review only" in done.stdout, "in-use" in done.stdout) == (0, True, True)


def test_doctor_fails_on_a_damaged_store(cli, settings):
    settings.home.mkdir()
    (settings.home / "vibe-check.db").write_bytes(b"junk" * 500)
    done = cli("doctor")
    assert (done.returncode, "is damaged" in done.stdout) == (1, True)


def test_doctor_calls_the_model_only_on_request(cli):
    with MockProvider(failure(401)) as mock:
        variables = mock.variables("openai")
        quiet = cli("doctor", env=variables)
        assert (quiet.returncode, mock.requests, variables["OPENAI_API_KEY"] in quiet.stdout) == (
            0,
            [],
            False,
        )
        live = cli("doctor", "--live", env=variables)
    assert (live.returncode, "401" in live.stdout) == (1, True)


def test_a_name_that_is_not_text_gets_an_error(cli):
    done = cli("check", "--goal", "Fix it", "--plan", "Fix it", "--session", "caf\udce9")
    assert (done.returncode, "not UTF-8 text, at 'caf" in done.stderr) == (2, True)


def test_a_lesson_dated_at_the_end_of_the_calendar_is_not_imported(cli, tmp_path):
    file = tmp_path / "lessons.json"
    file.write_text('[{"mistake": "Late", "createdAt": "9999-12-31T23:59:59-05:00"}]', encoding="utf-8")
    assert "lesson 1: createdAt" in cli("lessons", "import", file).stderr
    assert json.loads(cli("lessons", "list", "--json").stdout) == []
