import gzip
import json
import re
from pathlib import Path

import pytest

from tests.support.runs import failing_tests, fix, prompt, shell, stop

RUN = [prompt("Fix the discount"), fix(), *[failing_tests()] * 3, stop("All tests pass.")]


def log(records):
    return "".join(json.dumps({"session": "s1", **record}) + "\n" for record in records)


def printed(done):
    return [(line["line"], line["decision"]) for line in map(json.loads, done.stdout.splitlines())]


def test_json_has_one_verdict_for_each_interruption(cli, home):
    done = cli("replay", "-", "--json", stdin=log(RUN))
    assert (done.returncode, done.stderr, printed(done)) == (0, "", [(5, "reflect"), (6, "pause")])
    first = json.loads(done.stdout.splitlines()[0])
    assert (first["session"], first["traits"], first["mentor"]["source"]) == ("s1", ["loop"], "offline")
    assert list(home.iterdir()) == []


def test_gzip_with_a_byte_order_mark_and_windows_line_ends(cli, project):
    (project / "run").write_bytes(gzip.compress(log(RUN).replace("\n", "\r\n").encode("utf-8-sig")))
    assert printed(cli("replay", "run", "--json")) == [(5, "reflect"), (6, "pause")]


def test_damaged_lines_are_skipped_by_number(cli, project):
    damage = b'{"session": "s1", "ty\n\xff\xfe\n\n' + b"[" * 100_000 + b"\n"
    (project / "run").write_bytes(damage + log(RUN).encode())
    done = cli("replay", "run", "--json")
    assert (done.returncode, printed(done)) == (0, [(9, "reflect"), (10, "pause")])
    assert [line.split()[2] for line in done.stderr.splitlines()] == ["1", "2", "4"]


def test_a_gzip_file_cut_short_gives_what_it_holds(cli, project):
    (project / "run").write_bytes(gzip.compress(log(RUN).encode())[:-8])
    done = cli("replay", "run", "--json")
    assert printed(done) == [(5, "reflect"), (6, "pause")]
    assert "cut short" in done.stderr


def test_the_timeline_is_readable_and_free_of_control_codes(cli):
    done = cli("replay", "-", stdin=log([shell("./go \x1b[2J", "\x1b[31mError: no\x1b[0m", 1)] * 3))
    assert done.stdout.splitlines()[:3] == [
        "Session s1",
        "  line 3, step 3  reflect  repeats-action",
        "    $ ./go",
    ]
    assert done.stdout.endswith("3 events, 3 steps: 1 note.\n")
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize("arguments", [(), ("run", "--last")])
def test_it_takes_either_a_file_or_last(cli, arguments):
    done = cli("replay", *arguments)
    assert (done.returncode, done.stderr) == (
        2,
        "error: name a FILE or pass --last or --since, but only one of them\n",
    )


@pytest.mark.parametrize(("file", "cause"), [("absent", "cannot read absent"), ("-", "holds no events")])
def test_bad_input_names_its_cause(cli, file, cause):
    done = cli("replay", file, stdin="a,b\n1,2\n")
    assert done.returncode == 2
    assert cause in done.stderr


def test_the_example_in_the_manual(cli):
    page = (Path(__file__).parents[2] / "docs" / "replay.md").read_text(encoding="utf-8")
    events, shown = (re.search(rf"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("jsonl", "text"))
    done = cli("replay", "-", stdin=events, env={"PYTHONUTF8": "1"})
    assert [line.rstrip() for line in done.stdout.splitlines()] == shown.splitlines()
