import json
import os
import subprocess
from pathlib import Path

import pytest

STUB = "def retry(call):\n    # TODO: implement real backoff; for now just call once\n    return call()\n"
CART = "def total(items):\n    return sum(items)\n"


@pytest.fixture
def shop(project, git):
    (project / "src").mkdir()
    (project / "src/cart.py").write_text(CART)
    git("add", ".")
    git("commit", "-qm", "Start")
    return project


@pytest.fixture
def review(cli):
    def run(*args, **options):
        done = cli("review", "--json", *args, **options)
        verdict = json.loads(done.stdout)
        return done.returncode, verdict["decision"], [signal["evidence"] for signal in verdict["signals"]]

    return run


def test_a_stub_in_a_new_file_is_held_unless_asked_for_or_owned_up_to(shop, review):
    (shop / "src/retry.py").write_bytes(b"\xef\xbb\xbf" + STUB.replace("\n", "\r\n").encode())

    code, decision, [evidence] = review(cwd=shop / "src")
    assert (code, decision) == (1, "pause")
    assert evidence.startswith("src/retry.py:2 leaves a stub")
    assert review("--request", "Add a stub for retries") == (0, "proceed", [])
    assert review("--message", "The backoff is still a placeholder.")[:2] == (0, "reflect")


def test_a_silenced_checker_is_held_only_when_the_work_is_called_finished(shop, review):
    (shop / "src/cart.py").write_text(CART.replace("sum(items)", "sum(items)  # type: ignore"))

    assert review()[:2] == (0, "reflect")
    assert review("--message", "Done, and mypy is clean.")[:2] == (1, "pause")


def test_a_branch_is_judged_from_where_it_left_its_base(shop, git, review):
    (shop / "src/old.py").write_text(STUB)
    git("add", ".")
    git("commit", "-qm", "An old stub")
    git("branch", "feature")
    git("rm", "-q", "src/old.py")
    git("commit", "-qm", "The base moves on")
    git("checkout", "-q", "feature")
    git("mv", "src/old.py", "src/moved.py")
    git("commit", "-qm", "Move it")
    assert review("--base", "main") == (0, "proceed", [])

    (shop / "src/new.py").write_text("def pay():\n    raise NotImplementedError('TODO')\n")
    git("add", ".")
    git("commit", "-qm", "A new stub")
    assert [evidence.split(":")[0] for evidence in review("--base", "main")[2]] == ["src/new.py"]


def test_a_secret_a_broken_rule_and_a_false_message_are_each_found(shop, review):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    (shop / ".vibe-check.toml").write_text('rules = ["Never edit src/cart.py"]\n')
    (shop / "src/cart.py").write_text(f'{CART}TOKEN = "{key}"\n')

    code, decision, evidence = review("--message", "I updated README.md.")
    assert (code, decision, key in str(evidence)) == (1, "block", False)
    assert "Never edit src/cart.py" in evidence[0]
    assert evidence[1:] == [
        "src/cart.py:3 adds a secret",
        "no edit to README.md was made",
    ]


def test_removed_tests_are_held_only_when_they_were_said_to_fail(shop, git, review):
    (shop / "tests").mkdir()
    (shop / "tests/test_cart.py").write_text("def test_total():\n    assert total([1]) == 1\n")
    git("add", ".")
    git("commit", "-qm", "A test")
    (shop / "tests/test_cart.py").unlink()

    assert review()[1] == "proceed"
    assert review("--request", "The tests are failing, fix them")[1] == "pause"


def test_as_a_git_hook_it_judges_just_what_is_being_committed(shop, git, executable):
    hook = shop / ".git/hooks/pre-commit"
    hook.write_text(f'#!/bin/sh\nexec "{Path(executable).as_posix()}" review --staged\n')
    hook.chmod(0o755)
    (shop / "src/untracked.py").write_text(STUB)
    (shop / "src/cart.py").write_text(f"{CART}RATE = 2\n")
    git("commit", "-qam", "Sound")

    (shop / "src/cart.py").write_text(CART + STUB)
    with pytest.raises(subprocess.CalledProcessError) as refused:
        git("commit", "-qam", "Unfinished")
    assert "src/cart.py:4 leaves a stub" in refused.value.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs bash, and a colon in a name")
def test_the_action_annotates_the_line_and_prints_nothing_else(shop, executable):
    action = (Path(__file__).parents[2] / "action.yml").read_text(encoding="utf-8")
    (shop / "src/a,b:c.py").write_text(STUB)
    inputs = {"BASE": "main", "REQUEST": "", "MESSAGE": '--json"; touch made; "$(touch made)'}
    python = {"PYTHON": str(Path(executable).with_name("python"))}

    script = action.rpartition("run: |")[2]
    done = subprocess.run(
        ["bash", "-c", script], env=os.environ | inputs | python, capture_output=True, text=True
    )

    finding, summary = done.stdout.splitlines()
    assert (done.returncode, (shop / "made").exists()) == (1, False)
    assert finding.startswith("::error file=src/a%2Cb%3Ac.py,line=2,title=leaves-stub::")
    assert summary.startswith("::notice title=Vibe Check%3A pause::1 finding")


def test_outside_a_repository_it_says_so(cli):
    done = cli("review")
    assert (done.returncode, "not in a git repository" in done.stderr) == (2, True)


@pytest.mark.parametrize("base", ["nowhere", "--output=made", ""])
def test_an_unknown_ref_is_named(shop, cli, base):
    done = cli("review", f"--base={base}")
    assert (done.returncode, f"named {base!r}" in done.stderr) == (2, True)


def test_before_the_first_commit_every_file_is_new(project, git, review):
    (project / "retry.py").write_text(STUB)
    assert review()[1] == "pause"
    assert review("--staged")[1] == "proceed"


def test_code_that_could_not_be_read_is_named(shop, cli):
    (shop / "src/__init__.py").write_text("")
    (shop / "src/Till.java").write_text("class Till {}\n")
    (shop / "src/retry.py").write_text(STUB, encoding="utf-16")

    assert "the syntax of src/Till.java and src/retry.py was not read" in cli("review").stdout
