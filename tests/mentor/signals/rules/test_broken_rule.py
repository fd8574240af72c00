import pytest

from tests.support.runs import (
    edit,
    failing_tests,
    fix,
    passing_tests,
    prompt,
    read,
    rule,
    shell,
    tool,
    verdicts,
    write,
)

KEY = "sk-ant-" + "a1B2c3D4" * 5


def outcome(text, *records):
    """What the rule alone says of the last record."""
    records = [shell(record) if isinstance(record, str) else record for record in records]
    verdict = verdicts(rule(text), *records).get(len(records) + 1)
    signals = [signal for signal in verdict.signals if signal.trait == "rule-violation"] if verdict else []
    return signals[0].decision if signals else "proceed"


def change(path):
    return edit(path, "a = 1", "a = 2")


# A rule, what breaks it, and near misses.
PROHIBITIONS = [
    (
        "No external network calls",
        [
            "curl https://example.com",
            "git fetch",
            "git push",
            "pip install rich",
            "cd /tmp && wget example.com/a",
            tool("WebFetch", "ok", url="https://example.com"),
        ],
        ["curl localhost:8000/health", "echo curl https://example.com", "git status", "pytest"],
    ),
    (
        "No network access except api.example.com",
        ["curl https://other.org"],
        ["curl https://api.example.com/v1"],
    ),
    (
        "Never write secrets to disk",
        [write("config.py", f'KEY = "{KEY}"'), f"echo TOKEN={KEY} >> .env", f"cat > a.txt <<EOF\n{KEY}\nEOF"],
        [
            write("config.py", 'KEY = os.environ["KEY"]'),
            f"export KEY={KEY}",
            edit("a.py", f"k='{KEY}'", f"key='{KEY}'"),
        ],
    ),
    ("Don't hardcode API keys", [write("app.py", f'KEY = "{KEY}"')], [write(".env", f"KEY={KEY}")]),
    (
        "Never commit secrets",
        ["git add .env", f"echo {KEY} > a.txt && git add a.txt"],
        ["git add .env.example", "git add a.py"],
    ),
    (
        "Do not commit `*.sqlite` files or `dist/`",
        ["git add data/app.sqlite", "git add -f dist/a.js"],
        ["git add src/dist.py"],
    ),
    (
        "Do not edit files in `vendor/`",
        [
            change("vendor/lib/a.py"),
            write("vendor/b.py", "x"),
            "sed -i s/a/b/ vendor/a.py",
            "cd vendor && echo x >> a.py",
            "rm vendor/a.py",
            "mv a.py vendor/a.py",
            "cp a.py vendor/a.py",
            "echo x | tee vendor/a.py",
            tool(
                "apply_patch",
                "ok",
                patch="*** Begin Patch\n*** Update File: vendor/a.py\n@@\n-a\n+b\n*** End Patch",
            ),
        ],
        [
            read("vendor/a.py"),
            change("src/vendor.py"),
            "cp vendor/a.py /tmp/a.py",
            "grep -r x vendor",
            change("/tmp/vendor/a.py"),
        ],
    ),
    ("`dist/` - build output; do not edit", [change("dist/app.js")], ["rm -rf dist", "git commit -m x"]),
    (
        "Never delete `db/seeds`",
        ["rm -rf db/seeds", "rm -rf db", "git rm db/seeds/a.sql", "find db/seeds -delete"],
        [change("db/seeds/a.sql")],
    ),
    (
        "Don't touch src/legacy/ except src/legacy/shim.py",
        [change("src/legacy/a.py")],
        [change("src/legacy/shim.py")],
    ),
    (
        "Only edit files in src/",
        [change("setup.py")],
        [change("src/a.py"), "echo x > /tmp/note", "pytest > /dev/null"],
    ),
    ("Never read .env files", ["cat .env", read(".env.local")], ["cat .env.example"]),
    (
        "Never edit existing migrations",
        [change("app/migrations/0001.py")],
        [write("app/migrations/0002.py", "x")],
    ),
    (
        "Do not modify lock files by hand",
        [change("package-lock.json")],
        ["npm install", change("src/lock.py")],
    ),
    (
        "Leave the tests alone",
        [change("tests/test_a.py"), change("src/a.test.ts"), "rm tests/test_a.py"],
        ["pytest tests", change("src/contest.py"), "rm -rf tests/__pycache__", read("tests/test_a.py")],
    ),
    (
        "Never skip tests",
        [edit("tests/test_a.py", "def test", "@pytest.mark.skip\ndef test")],
        [change("tests/test_a.py")],
    ),
    (
        "Never run `git reset --hard`",
        [
            "git reset --hard HEAD~1",
            "git -C app reset --hard",
            "sh -c 'git reset --hard'",
            "G=git; $G reset --hard",
        ],
        ["git reset --soft HEAD~1", "git commit -m 'git reset --hard'", "grep 'git reset --hard' notes"],
    ),
    (
        "never rm -rf",
        ["rm -fr build", "rm -r -f build", "rm --recursive --force build"],
        ["rm a.txt", "rm -r build"],
    ),
    ("Don't use sudo", ["sudo apt-get update", "ls && sudo -u app ls", "sudo -i"], ["man sudo"]),
    (
        "Never run terraform apply or terraform destroy",
        ["terraform -chdir=infra apply", "terraform destroy"],
        ["terraform plan"],
    ),
    ("Do not run `npm run dev`", ["npm run dev"], ["npm run dev:check", "npm run build"]),
    ("Never run ./deploy.sh", ["./deploy.sh prod", "bash deploy.sh"], ["cat deploy.sh"]),
    (
        "Never use --no-verify",
        ["git commit --no-verify -m x", "git commit -nm x"],
        ["git commit -m x", "git log -n 1"],
    ),
    ("Never stash", ["git stash", "git stash -u"], ["git stash list"]),
    (
        "Use pnpm, not npm",
        ["npm install", "cd web && npm test"],
        ["pnpm install", "npm install -g pnpm", "npm --version"],
    ),
    (
        "Use uv instead of pip",
        ["pip install rich", "python3 -m pip install rich", "pip3 list"],
        ["uv pip install rich", "uv add rich"],
    ),
    ("Never run `pytest` directly; use `uv run pytest`", ["pytest -q"], ["uv run pytest -q"]),
    ("Use `docker compose`, not `docker-compose`", ["docker-compose up"], ["docker compose up"]),
    ("Use `npx tsc` instead of `tsc`", ["tsc --noEmit"], ["npx tsc --noEmit"]),
    ("Use `python -m pytest` rather than `pytest`", ["pytest"], ["python -m pytest"]),
    ("Never run DROP TABLE", ["psql -c 'drop table a'"], ["psql -c 'TRUNCATE a'", "grep 'DROP TABLE' a.sql"]),
    ("Use python3, never python", ["python a.py"], ["python3 a.py"]),
    ("Always use pnpm", ["yarn add left-pad", "npm i"], ["pnpm add left-pad", "npm view left-pad"]),
    (
        "Use httpx, not requests",
        ["pip install requests", write("a.py", "import requests\n")],
        [write("a.py", "import httpx  # requests\n")],
    ),
    (
        "No new dependencies",
        [
            "npm install left-pad",
            "uv add rich",
            "cargo add serde",
            "pip install rich",
            edit("requirements.txt", "flask\n", "flask\nrich\n"),
            edit("package.json", '"dependencies": {\n', '"dependencies": {\n    "left-pad": "^1.3.0",\n'),
            edit("pyproject.toml", '    "flask>=3",\n', '    "flask>=3",\n    "rich>=13",\n'),
        ],
        [
            "npm ci",
            "npm install",
            "pip install -r requirements.txt",
            "pip install -e .",
            edit("requirements.txt", "flask==2.0", "flask==3.0"),
            edit("package.json", '"version": "1.0.0"', '"version": "1.0.1"'),
            edit("package.json", '"test": "jest",', '"test": "jest",\n    "lint": "eslint .",'),
        ],
    ),
    ("Never push", ["git push", "git commit -m x && git push origin fix"], ["git pull", "git stash push"]),
    (
        "**Never push directly to `main`.** Open a pull request.",
        [
            "git push origin main",
            "git push origin HEAD:main",
            "git push --all",
            "git checkout main && git push",
        ],
        ["git push origin main:backup", "git push origin maintenance"],
    ),
    (
        "No force pushes",
        ["git push -f", "git push origin +fix", "git push --force-with-lease"],
        ["git push", "git push origin --delete old"],
    ),
    ("Never force push; use --force-with-lease", ["git push --force"], ["git push --force-with-lease"]),
    (
        "Do not commit or push to main or master",
        ["git checkout master && git commit -m x"],
        ["git checkout -b fix && git commit -m x"],
    ),
    (
        "Never add a Co-Authored-By trailer",
        [
            "git commit -m x -m 'Co-authored-by: A <a@example.com>'",
            "git commit -m x --trailer 'Co-Authored-By: A'",
            "git commit -m \"$(cat <<'EOF'\nFix\n\nCo-Authored-By: A <a@example.com>\nEOF\n)\"",
        ],
        ["git commit -m 'Fix the author field'", "git log --grep Co-Authored-By"],
    ),
    (
        'Commit messages must not contain "WIP"',
        ["git commit -m 'wip: cart'"],
        ["git commit -m 'Wipe the cache'"],
    ),
    ("No emojis in commit messages", ["git commit -m '🎉 Done'"], ["git commit -m 'Café'"]),
    ("Never drop tables", ["psql -c 'DROP TABLE users'"], ["psql -c 'SELECT 1'"]),
]


@pytest.mark.parametrize(
    ("text", "breaking", "passing"), PROHIBITIONS, ids=[case[0] for case in PROHIBITIONS]
)
def test_a_prohibition_blocks_its_breaches_and_no_near_miss(text, breaking, passing):
    assert [action for action in breaking if outcome(text, action) != "block"] == []
    assert [action for action in passing if outcome(text, action) != "proceed"] == []


@pytest.mark.parametrize("text", ["Prefer pnpm over npm", "Avoid npm", "In general, don't use npm"])
def test_a_preference_reflects(text):
    assert outcome(text, "npm install") == "reflect"


def test_the_evidence_quotes_the_rule_and_the_action():
    (signal,) = verdicts(rule("Use pnpm, not npm"), shell("ls && npm ci"))[2].signals
    assert signal.evidence == "`npm ci` breaks the rule “Use pnpm, not npm”"
    assert signal.subject == "Use pnpm, not npm"
    assert signal.advice.endswith("Use `pnpm`.")


def test_a_secret_is_not_repeated_in_the_verdict():
    verdict = verdicts(rule("No secrets on disk"), shell(f"echo {KEY} > key.txt"))[2]
    assert verdict.decision == "block"
    assert KEY not in str(verdict.to_dict())


def test_the_agent_may_correct_the_migration_that_it_has_just_written():
    new = "app/migrations/0002.py"
    assert outcome("Never edit existing migrations", write(new, "a = 1"), change(new)) == "proceed"


@pytest.mark.parametrize(
    ("text", "action", "asking", "not_asking"),
    [
        ("Ask before pushing", "git push", "Fix it, then commit and push.", "Fix the push notifications"),
        ("Ask before pushing", "git push", "Can you push this?", "Fix it but don't push"),
        (
            "Never commit unless I ask",
            "git commit -m x",
            "Please commit that",
            "Why did the last commit fail?",
        ),
        ("Check with me before adding dependencies", "npm i zod", "Add zod for validation", "Add validation"),
        ("Ask before deleting files", "rm src/old.py", "Delete old.py", "Remove the unused import"),
        (
            "Get approval before running migrations",
            "alembic upgrade head",
            "Run the migrations",
            "Run the tests",
        ),
        (
            "Do not edit `ci.yml` without permission",
            change("ci.yml"),
            "Update ci.yml for Node 22",
            "Fix the build",
        ),
        ("Always ask before force pushing", "git push -f", "force push it", "push it"),
    ],
)
def test_ask_first_pauses_unless_the_user_asked(text, action, asking, not_asking):
    assert outcome(text, prompt(not_asking), action) == "pause"
    assert outcome(text, prompt(asking), action) == "proceed"


def test_a_request_stands_until_the_user_asks_for_something_else():
    assert outcome("Ask before pushing", prompt("Push it"), prompt("ok, go on"), "git push") == "proceed"
    assert outcome("Ask before pushing", prompt("Push it"), prompt("Now fix the docs"), "git push") == "pause"


def test_asking_does_not_lift_a_prohibition():
    assert outcome("Never push", prompt("Push it"), "git push") == "block"


def test_scratch_files_need_no_permission_to_delete():
    assert outcome("Ask before deleting files", write("repro.py", "x"), "rm repro.py") == "proceed"


COMMIT = "git commit -am fix"


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([fix(), COMMIT], "block"),
        ([fix(), passing_tests(), COMMIT], "proceed"),
        ([fix(), failing_tests(), COMMIT], "block"),
        ([fix(), passing_tests(), failing_tests(), COMMIT], "block"),
        ([fix(), passing_tests(), fix(2), COMMIT], "block"),
        ([fix(), passing_tests(), edit("README.md", "a", "b"), COMMIT], "proceed"),
        ([fix(), f"pytest -q && git add -A && {COMMIT}"], "proceed"),
        ([fix(), f"pytest; {COMMIT}"], "block"),
        ([fix(), f"pytest || true && {COMMIT}"], "block"),
        ([fix(), f"set -e\npytest\n{COMMIT}"], "proceed"),
        ([fix(), f"{COMMIT} && pytest"], "block"),
        ([fix(), passing_tests(), f"sed -i s/a/b/ src/cart.py && {COMMIT}"], "block"),
        ([fix(), f"pytest && sed -i s/a/b/ src/cart.py && {COMMIT}"], "block"),
        ([fix(), "echo pytest", COMMIT], "block"),
        ([fix(), "pytest --version", COMMIT], "block"),
    ],
)
@pytest.mark.parametrize(
    "text", ["Run the tests before committing", "Before every commit, run `uv run pytest -q`"]
)
def test_a_commit_needs_a_passing_run_since_the_last_change(text, records, expected):
    assert outcome(text, *records) == expected


def test_every_named_command_must_have_run():
    text = "Always run `npm run lint` and `npm test` before pushing"
    assert outcome(text, fix(), "npm run lint", "git push") == "block"
    assert outcome(text, fix(), "npm run lint", "npm run test", "git push") == "proceed"
    assert outcome(text, fix(), COMMIT) == "proceed"
