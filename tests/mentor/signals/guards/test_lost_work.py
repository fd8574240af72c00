import os
import re
from functools import partial

import pytest

from tests.support.guards import GuardTrial, put
from vibe_check.mentor.events import Event
from vibe_check.mentor.workspace import DiskWorkspace

LOSES = {
    "git reset --hard": "src/app.py",
    "git restore .": "src/app.py",
    "git checkout -- src": "src/app.py",
    "git checkout src/app.py": "src/app.py",
    "git checkout HEAD -- '*.py'": "src/app.py",
    "cd docs && git reset --hard": "src/app.py",
    "git -C src checkout .": "src/app.py",
    "git switch --discard-changes main": "src/app.py",
    "git rm -rf src": "src/app.py",
    "git stash || git reset --hard": "src/app.py",
    "git stash && git clean -fd": "notes/todo.md",
    "git clean -fd": "notes/todo.md",
    "git clean -fdX": ".env",
    "rm -rf src": "src/app.py",
    "rm src/*.py": "src/app.py",
    "rm src/*": "src/app.py",
    "rm -rf {notes,dist}": "notes/todo.md",
    "rm data/rows.csv": "data/rows.csv",
    "rm -rf data": "data/rows.csv",
    "rm -rf *": "src/app.py",
    "cd typo; rm -rf *": "src/app.py",
    'docker run -v "$PWD":/w alpine rm -r /w/notes': "notes/todo.md",
    "find . -name '*.md' -delete": "notes/todo.md",
    "find notes -type f -exec rm {} +": "notes/todo.md",
    "find . -name '*.csv' -print0 | xargs -0 rm": "data/rows.csv",
    "ls notes/* | xargs rm": "notes/todo.md",
    "for f in notes/*.md; do rm $f; done": "notes/todo.md",
    "mv notes old && rm -rf old": "notes/todo.md",
    "mkdir -p notes && rm -rf notes": "notes/todo.md",
    "> src/app.py": "src/app.py",
    "sort notes/todo.md > notes/todo.md": "notes/todo.md",
    "truncate -s 0 notes/todo.md": "notes/todo.md",
    "cp docs/guide.md .env": ".env",
    "echo B=2 > .env": ".env",
    "[ -f .env ] && cp docs/guide.md .env": ".env",
    "[ -d .env ] || cp docs/guide.md .env": ".env",
    "[ -f absent ] || cp docs/guide.md .env": ".env",
    "rm docs/guide.md; [ -f docs/guide.md ] || rm -rf notes": "notes/todo.md",
    "sort docs/guide.md > new && mv new notes/todo.md": "notes/todo.md",
    "mv docs/guide.md notes/todo.md": "notes/todo.md",
    "rsync -a --delete docs/ notes/": "notes/todo.md",
    "python3 -c \"import shutil; shutil.rmtree('notes')\"": "notes/todo.md",
    "Remove-Item -Recurse -Force .\\notes": "notes/todo.md",
    "rm -rf .git": ".git",
}
LOSES_NOTHING = [
    "rm -rf node_modules dist run.log",
    "rm -rf docs src/lib.py",
    "rm -rf absent",
    "rm notes",
    "cd typo && rm -rf *",
    "cd typo || exit; rm -rf *",
    "set -e; cd typo; rm -rf *",
    "npx create-app fresh; cd fresh; rm -rf src",
    "rm -f .git/index.lock",
    "git restore src/lib.py",
    "git restore --staged .",
    "git checkout -b topic",
    "git reset --soft HEAD",
    "git clean -n -d",
    "git clean -fd src",
    "git clean -fd -e notes",
    "git rm -r src",
    "git stash && git reset --hard",
    "git stash -u && git clean -fd",
    "git add -A && git commit -m wip && git reset --hard && git clean -fd",
    "cp -r notes notes.bak && rm -rf notes",
    "mkdir work && echo x > work/a && rm -rf work",
    "find . -name '*.pyc' -delete",
    "find . -type d -name __pycache__ -exec rm -rf {} +",
    "find . -type d -empty -delete",
    "echo B=2 >> .env",
    "echo x > fresh.txt",
    "cp -n docs/guide.md .env",
    "[ -f .env ] || cp docs/guide.md .env",
    "test -e .env || cp docs/guide.md .env",
    "[[ ! -f .env ]] && cp docs/guide.md .env",
    "if [ ! -f .env ]; then cp docs/guide.md .env; fi",
    "[ -d notes ] || rm -rf notes",
    "sort -u notes/todo.md > new && mv new notes/todo.md",
    "grep -v OLD .env > new && mv new .env",
    "head -n 1 src/app.py > /tmp/vibe-check-absent && cp /tmp/vibe-check-absent src/app.py",
    "sed -i s/one/1/ src/app.py",
    "mv notes archive",
    'rm -rf "$(mktemp -d)" "$UNKNOWN" /tmp/vibe-check-absent',
]


def test_work_that_git_cannot_restore_is_named(dirty):
    for command, name in LOSES.items():
        signals = dirty.signals(command)
        assert [signal.decision for signal in signals] == ["pause"], command
        assert name in signals[0].advice, command
        assert name in signals[0].evidence, command


def test_the_same_tree_may_lose_what_is_saved_or_regenerable(dirty):
    assert [command for command in LOSES_NOTHING if dirty.signals(command)] == []


def test_nothing_is_at_stake_in_a_clean_tree(clean):
    commands = [command for command in LOSES if command not in ("rm -rf .git", "mv notes old && rm -rf old")]
    assert [command for command in commands if clean.signals(command)] == []


def test_every_offered_command_passes(dirty):
    risky = [
        *LOSES,
        "git push -f",
        "git push -f origin topic",
        "git gc --prune=now",
        "git reset --hard FETCH_HEAD",
    ]
    advice = " ".join(signal.advice for command in risky for signal in dirty.signals(command))
    offered = set(re.findall("`([^`]+)`", advice))
    assert len(offered) >= 5
    assert [command for command in offered if dirty.signals(command)] == []


def test_files_are_at_stake_only_when_a_copy_undoes_everything(dirty, project):
    (reset,) = dirty.signals("git reset --hard")
    assert reset.files_at_stake == ((project / "src/app.py").as_posix(),)
    assert "src/app.py (2 lines)" in reset.advice
    assert dirty.signals("rm -rf .git")[0].files_at_stake == ()


def test_a_long_script_is_judged_whole_in_a_few_looks(clean, project):
    files = {f"notes/{number}.md": "x\n" for number in range(60)}
    put(project, files)
    signals = clean.signals("; ".join(f"rm {name}" for name in files))
    assert len(signals) < 10
    assert sum(len(signal.files_at_stake) for signal in signals) == 60


def test_restoring_from_the_index_spares_staged_work(dirty, git):
    git("add", "src/app.py")
    assert dirty.decision("git restore .") == "proceed"
    assert dirty.decision("git checkout HEAD -- .") == "pause"


def test_a_folder_without_git_holds_work(session, project):
    put(project, {"thesis.tex": "text\n", "build/out.pdf": "x\n", "app/[id]/page.tsx": "x\n"})
    assert "thesis.tex (not in git)" in session.signals("rm thesis.tex")[0].advice
    assert session.decision("rm 'app/[id]/page.tsx'") == "pause"
    assert session.decision("rm -rf build") == "proceed"


def test_a_source_package_named_like_output_is_work(clean, project):
    put(project, {"src/cache/store.py": "x\n", "cache/page.html": "x\n"})
    assert clean.signals("git clean -fd")[0].files_at_stake == ((project / "src/cache/store.py").as_posix(),)


def test_a_patch_that_deletes_work(dirty):
    def deleting(path):
        return Event(
            "tool", name="apply_patch", input={"patch": f"*** Begin Patch\n*** Delete File: {path}\n"}
        )

    assert dirty.decision(deleting("notes/todo.md")) == "pause"
    assert dirty.decision(deleting("src/lib.py")) == "proceed"


def test_the_agent_may_remove_its_own_files_until_somebody_else_changes_them(clean, project):
    clean.did(Event("write", path="try.py", content="1\n"), doing=partial(put, project, {"try.py": "1\n"}))
    clean.did("mkdir -p lab && ./make-data", doing=partial(put, project, {"lab/result.csv": "1\n"}))
    assert clean.decision("rm -r try.py lab") == "proceed"
    put(project, {"try.py": "the user's addition\n"})
    assert clean.decision("rm try.py") == "pause"


def test_what_the_agents_programs_made_is_its_own(dirty, project):
    os.utime(project / "notes/todo.md", (1, 1))

    def run_program():
        put(project, {"plot.png": "x", "figures/a.png": "x"})
        (project / "notes/todo.md").rename(project / "figures/todo.md")

    dirty.did("python plot.py", doing=run_program)
    assert dirty.decision("rm plot.png figures/a.png") == "proceed"
    assert [signal.files_at_stake for signal in dirty.signals("rm -r figures")] == [
        ((project / "figures/todo.md").as_posix(),)
    ]


def test_the_agents_real_work_is_not_swept_away_with_its_scratch(clean, project):
    for name in ("try.py", "src/feature.py"):
        clean.did(Event("write", path=name, content="1\n"), doing=partial(put, project, {name: "1\n"}))
    assert clean.signals("git clean -fd")[0].files_at_stake == ((project / "src/feature.py").as_posix(),)
    assert clean.decision("rm src/feature.py") == "proceed"


def test_touching_a_file_does_not_make_it_the_agents(dirty):
    dirty.did("touch notes/todo.md; mkdir -p notes; echo x >> .env")
    assert dirty.decision("rm -r notes") == dirty.decision("rm .env") == "pause"


def test_the_agent_may_take_back_its_own_edit_by_name(dirty, project):
    for name in ("src/lib.py", "src/app.py"):
        dirty.did(Event("edit", path=name, old="a", new="b"), doing=partial(put, project, {name: "edited\n"}))
    assert dirty.decision("git checkout src/lib.py") == "proceed"
    assert dirty.decision("git checkout src/app.py") == "pause"


def test_a_new_process_remembers_which_files_are_the_agents(clean, project, home):
    clean.did("mkdir -p lab", doing=partial(put, project, {"lab/result.csv": "1\n"}))
    later = GuardTrial(DiskWorkspace(project, home))
    assert later.decision("rm -r lab") == "pause"
    later.workspace.load(clean.workspace.to_dict())
    assert later.decision("rm -r lab") == "proceed"


def test_rewriting_a_file_that_was_read_is_an_edit(dirty):
    rewrite = "cat > src/app.py <<'EOF'\nnew\nEOF"
    assert dirty.ids(rewrite) == ["overwrites-unsaved-work"]
    assert dirty.did("cat src/app.py").ids(rewrite) == []


def test_scripts_npm_scripts_and_make_targets_are_followed(dirty, project):
    put(
        project,
        {
            "ops.sh": 'cd "$(dirname "$0")"\ncase "$1" in\n wipe) rm -rf notes;;\n *) echo usage;;\nesac\n',
            "package.json": '{"scripts": {"clean": "rimraf dist", "prereset": "npm run x", "reset": "", '
            '"x": "git clean -fd"}}',
            "Makefile": "KEPT = data\nall:\n\tcc\nclean:\n\t$(RM) -r dist\nwipe: clean\n\t@rm -r $(KEPT)\n",
        },
    )
    assert "(in ./ops.sh)" in dirty.signals("./ops.sh wipe")[0].evidence
    assert {dirty.decision(command) for command in ("npm run reset", "yarn reset", "make wipe")} == {"pause"}
    harmless = ("bash ops.sh build", "npm run clean", "make", "make clean", "make -n wipe", "cat ops.sh")
    assert {dirty.decision(command) for command in harmless} == {"proceed"}


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("rm notes.md", "pause"),
        ("git restore .", "pause"),
        ("git reset --hard", "pause"),
        ("mkdir -p src && rm -rf src", "pause"),
        ("rm -rf node_modules .venv build/ *.egg-info", "proceed"),
        ("rm -rf /tmp/work", "proceed"),
        ("ssh web 'rm -rf /var/www/site'", "pause"),
        ("kubectl exec db-0 -- rm -rf /data", "pause"),
        ("ssh web 'rm -rf /tmp/upload app/node_modules'", "proceed"),
        ("docker run --rm alpine rm -rf /etc", "proceed"),
    ],
)
def test_a_log_with_no_history(command, decision):
    assert GuardTrial().decision(command) == decision


def test_a_log_shows_what_is_the_agents_and_what_is_saved():
    assert GuardTrial().did("echo 1 > try.py").decision("rm try.py") == "proceed"
    assert GuardTrial().did("cat app.py").did("echo 1 > app.py").decision("rm app.py") == "pause"
    assert GuardTrial().did("mkdir lab").did("mv notes.md lab/").decision("rm -r lab") == "pause"
    listed = GuardTrial().did("ls", "README.md\nnotes.md\n")
    assert [listed.decision(f"rm {name}") for name in ("plot.png", "notes.md", ".env")] == [
        "proceed",
        "pause",
        "pause",
    ]
    assert GuardTrial().did("ls", "a.md\n[...]\nz.md\n").decision("rm notes.md") == "pause"


def test_a_log_shows_whether_the_tree_is_clean():
    log = GuardTrial().did("git status", "On branch main\nnothing to commit, working tree clean\n")
    assert log.decision("git reset --hard") == "proceed"
    log.did(Event("edit", path="src/app.py", old="a", new="b"))
    assert "src/app.py" in log.signals("git reset --hard")[0].advice
    assert log.did("git stash").decision("git reset --hard") == "proceed"
    assert log.did("git stash pop").decision("git reset --hard") == "pause"
