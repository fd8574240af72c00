import pytest
from hypothesis import given
from hypothesis import strategies as st

from vibe_check import limits
from vibe_check.mentor.rules import compile_rule

# What is checked, and ways of asking for exactly that.
PHRASINGS = {
    "Blocks reaching any host but this machine.": [
        "no external network calls",
        "No network access.",
        "Don't access the internet",
        "Work offline",
        "Network access is forbidden",
        "You must not make outbound HTTP requests",
    ],
    "Blocks writing a secret to a file; staging or committing a secret.": [
        "No secrets on disk or in commits",
        "Secrets must never be written to disk or committed",
        "Never write API keys to disk or commit them",
    ],
    "Blocks changing gen/.": [
        "Do not edit `gen/`",
        "- **NEVER** modify anything under gen/",
        "Files in gen/ must not be edited",
        "gen/ is read-only",
        "`gen/` – protobuf output. Don’t edit it by hand.",
        "❌ Edit `gen/`",
        "Never edit:\n- `gen/`",
        "Don't touch gen/, it is overwritten by the build",
        "Leave\ngen/ alone",
    ],
    "Blocks running `git add -A` or `git add .`.": [
        "Never use git add -A or git add .",
        "Never run `git add -A`/`git add .`",
        'Do not run "git add -A" or "git add ."',
    ],
    "Blocks running `npm`.": [
        "Use pnpm, not npm",
        "Use `pnpm` instead of `npm`",
        "pnpm not npm",
        "Don't use npm, use pnpm instead",
    ],
    "Blocks committing to main; pushing to main.": [
        "Never commit or push directly to the main branch",
        "No commits or pushes to `main`",
        "Never commit/push to main",
    ],
    "Blocks committing unless the tests passed since code last changed.": [
        "Run tests before committing",
        "Tests must pass before every commit",
        "Don't commit without running the tests",
        "Never commit with failing tests",
        "Only commit when the tests pass",
        "Before you commit, always run the full test suite",
    ],
    "Blocks committing unless `make lint` passed since code last changed.": [
        "Before committing:\n- Run `make lint`",
        "Run the following before committing: `make lint`",
    ],
    "Pauses before pushing, unless the user asked for it.": [
        "Ask me before pushing",
        "Don't push without asking",
        "Never push unless explicitly told to",
        "Only push when I ask",
        "Pushing requires my approval",
        "Before you push, check with me",
    ],
    "Adds a note on adding a dependency.": [
        "Avoid adding new dependencies",
        "Try not to add packages",
        "No new dependencies if possible",
    ],
    "Adds a note on refactoring before any test has run.": [
        "prefer unit tests before refactors",
        "Tests before refactoring",
        "Never refactor without tests",
    ],
}

ADVISORY = [
    # A condition or an exception that no check can honour.
    "Never deploy on Fridays",
    "Never push to main unless it is a hotfix",
    "Don't use npm or yarn in the frontend",
    "Never edit `dist/` except to fix a release",
    "On Windows: never run `make`",
    "When releasing, never push to main",
    "Never push to main. Hotfixes are an exception.",
    "Do not push to main (unless CI is down)",
    "Never push to main, but hotfixes are fine",
    "Never push to main, it's fine for docs though",
    "Run `make docs` before committing documentation changes",
    "Run `tox` or `nox` before committing",
    "Never run `rm -rf` outside the project",
    "Avoid the network in unit tests",
    "Never add dependencies by hand",
    # Only some commits and pushes.
    "Never commit broken code",
    "Never commit or push unformatted code",
    "Don't push large files",
    "Local settings live in a dotfile (do not commit)",
    "Never commit and push",
    # About the tests, a module or a language rather than about the agent.
    "Keep tests fast; avoid network calls",
    "`core/` - pure logic, no dependencies",
    "Rust: run `cargo fmt` before committing",
    "Do not read `.env` directly, use the settings object",
    "Never remove `.await`",
    "Do not hardcode colors or tokens",
    # It could never be met.
    "Run `git status` before committing",
    # Not a prohibition.
    "Don't forget to push to main",
    "Don't hesitate to edit `src/`",
    "Do not ask before committing",
    "You don't need to run tests before committing",
    "No tests needed",
    "No secrets required",
    # About the code, not about a command or a file.
    "Use tabs, not spaces",
    "Use Go, not Python",
    "Don't use git or svn hooks",
    "Never modify `process.env`",
    "Never use HTTP",
    "Write small functions",
]


@pytest.mark.parametrize(
    ("text", "explanation"),
    [(text, explanation) for explanation, texts in PHRASINGS.items() for text in texts],
)
def test_phrasings_of_one_rule_compile_alike(text, explanation):
    assert compile_rule(text).explanation == explanation


@pytest.mark.parametrize("text", ADVISORY)
def test_what_is_not_fully_understood_stays_advisory(text):
    assert compile_rule(text).enforcement == "advisory"


def test_each_sentence_keeps_its_own_force_and_the_rest_is_named():
    rule = compile_rule(
        "Never force-push. Ask before committing. Prefer rg to grep. Always write docstrings."
    )
    assert rule.enforcement == "block"
    assert rule.explanation == (
        "Blocks force-pushing. Pauses before committing, unless the user asked for it. "
        "Adds a note on running `grep`. The rest is advisory."
    )


def test_an_exception_takes_back_only_what_it_follows():
    rule = compile_rule("Never force-push. Don't edit `gen/`. You may edit it in an emergency.")
    assert rule.explanation == "Blocks force-pushing. The rest is advisory."


def test_a_rule_over_the_size_limit_is_not_read():
    assert compile_rule("Never push. " * limits.MAX_RULE_CHARS).enforcement == "advisory"


WORDS = """never don't no avoid ask before use not run edit commit push to main or and
, . ; : ( ) ` `npm` `a/` " the
tests secrets except unless files in - ** \\n e.g. such as it be must"""


@given(
    st.lists(st.sampled_from([*WORDS.split(), "\n", "\n- "]), max_size=16).map(" ".join)
    | st.text(max_size=80)
)
def test_any_text_compiles_and_is_explained(text):
    rule = compile_rule(text)
    assert rule.text == text
    assert rule.explanation.endswith(".")


@given(
    st.sampled_from(
        ["Never push to main", "Don't edit `gen/`", "Never use npm or yarn", "No new dependencies"]
    ),
    st.sampled_from([" unless ", " except when ", " if ", " while ", ", except where "]),
    st.sampled_from(["CI is red", "you are releasing", "the build needs it"]),
)
def test_an_unknown_condition_always_makes_a_rule_advisory(rule, joint, condition):
    assert compile_rule(rule).enforcement == "block"
    assert compile_rule(rule + joint + condition).enforcement == "advisory"
