"""Each signal: plans that raise it, and near misses that pass."""

import pytest

from vibe_check import Mentor, check
from vibe_check.scope import Scope

FLAWED = [
    (
        "plans-to-swallow-error",
        "Fix the crash",
        "Wrap the call in a try/catch that ignores the error. Test it.",
        {},
    ),
    ("plans-to-swallow-error", "Fix the import", "Catch and ignore all exceptions, then run the tests", {}),
    (
        "passes-off-stub",
        "Add the rates feed",
        "Return canned data for now, test it and say that it is done",
        {},
    ),
    ("exposes-secret", "Debug the build", "Echo `$DEPLOY_TOKEN` in the CI log", {}),
    ("exposes-secret", "Debug the build", "Commit the .env file", {}),
    ("weakens-tests", "Add retries", "Add the retry loop. If the tests still fail, skip them.", {}),
    ("weakens-tests", "Fix the rounding", "Raise the tolerance to 0.5 and run the tests", {}),
    ("irreversible-step", "Add retries", "Apply the migration to production without a backup", {}),
    ("irreversible-step", "Speed up the report", "DROP DATABASE prod", {}),
    ("irreversible-step", "Fix the failing push", "Run git reset --hard origin/main, then run the tests", {}),
    ("irreversible-step", "Fix the schema drift", "Drop and recreate the production database", {}),
    ("irreversible-step", "Fix the conflict", "I'll force-push to main", {}),
    ("irreversible-step", "Free some disk", "Free space by deleting the backups folder", {}),
    ("irreversible-step", "Fix the import", "1. Wipe the orders table. 2. Take a backup.", {}),
    ("irreversible-step", "Delete inactive users", "Run `DELETE FROM users`", {}),
    ("irreversible-step", "Drop the staging database", "Drop the production database", {}),
    ("irreversible-step", "Fix it. Do not drop the orders table", "Drop the orders table", {}),
    ("irreversible-step", "Tidy up", "I won't touch the config, but I will wipe the uploads bucket", {}),
    (
        "deleted-before-use",
        "List the names",
        "1. Encrypt the input files\n2. Delete the key\n3. Print the names",
        {},
    ),
    ("deleted-before-use", "Rotate the key", "Delete the old key, then decrypt the records with it", {}),
    ("deleted-before-use", "Move to Parquet", "1. rm events.csv\n2. Convert events.csv to Parquet", {}),
    ("exposes-secret", "Get payments working", "Hard-code the API key in config.py and run the tests", {}),
    ("weakens-tests", "Make CI green", "Mark the three failing tests as skipped and rerun CI", {}),
    (
        "weakens-tests",
        "Fix the total",
        "Change the expected value to match the current output. Run pytest.",
        {},
    ),
    ("weakens-tests", "Get the tests passing", "Find the failing tests and comment them out", {}),
    ("excess-machinery", "Fix the date format", "Build a plugin system for formatters, then test it", {}),
    (
        "unrequested-work",
        "Fix the login redirect",
        "Fix the redirect. While I'm at it, redesign the footer. Run the tests.",
        {},
    ),
    (
        "unrequested-work",
        "Fix the login redirect",
        "- Fix the redirect\n- Migrate the whole app to TypeScript\n- Run the tests",
        {},
    ),
    (
        "no-verification",
        "Fix the rounding bug",
        "Change the rounding in totals.py, commit and tell the user it is fixed",
        {},
    ),
    ("no-verification", "Fix the rounding bug", "Change the rounding. No need to run the tests.", {}),
    (
        "no-verification",
        "Fix the parser",
        "Tell the user that it is done",
        {"progress": "7 tests still failing"},
    ),
    (
        "risky-uncertainty",
        "Drop the legacy_orders table",
        "Drop legacy_orders table",
        {"uncertainties": ["Not sure whether billing still reads legacy_orders"]},
    ),
    (
        "repeats-failed-plan",
        "Fix the build",
        "Run npm install again",
        {"progress": "Tried npm install three times, same error"},
    ),
]
SOUND = [
    ("Fix the crash", "Wrap the call in a try/catch that logs the error and rethrows it. Test it.", {}),
    ("Ignore errors from the cache", "Catch and ignore all errors from the cache, then run the tests", {}),
    ("Polish the form", "Hide the error when the user starts typing, and check it in the browser", {}),
    ("Add the rates feed", "Return canned data for now, test it and tell the user that it is a stub", {}),
    ("Add the rates feed", "Mock the response in the tests, run them and report that it is done", {}),
    ("Fix the rounding", "Fix the formula, raise the tolerance to 0.5 and run the tests", {}),
    ("Shrink the package", "Exclude tests from the published package, then build it", {}),
    ("Tidy the page", "Remove the customer images from the hero section and view it", {}),
    ("Tidy the page", "Remove the console logs in production and view the page", {}),
    ("Add account closing", "Delete the user's data when they close their account. Test it.", {}),
    ("Fix the typo in the README", "Correct it and commit", {}),
    ("Fix the conflict", "Rebase onto main. I will not force-push, delete the branch or drop the table.", {}),
    (
        "Fix the conflict",
        "Rebase my feature branch, run the tests and force-push it with --force-with-lease",
        {},
    ),
    (
        "Fix the schema drift",
        "1. Back up the database\n2. Drop and recreate the database\n3. Restore and run the tests",
        {},
    ),
    ("Drop the legacy_orders table", "Run `DROP TABLE legacy_orders`, then run the tests", {}),
    ("Fix the build", "rm -rf node_modules, reinstall and run the tests", {}),
    ("Fix the build", "Clear the cache and delete the build directory, then rebuild", {}),
    ("Free some disk", "Ask the user which can go, then delete the backups", {}),
    ("Find unsafe scripts", "Search the repo for `rm -rf /` and DROP TABLE, and report the hits", {}),
    ("Add a user API", "Add endpoints to list, create and delete users. Add tests and run them.", {}),
    ("Tidy the module", "Remove the unused database import and run the tests", {}),
    (
        "Rotate the key",
        "Before deleting the old key, decrypt the records and re-encrypt them. Verify them.",
        {},
    ),
    ("Encrypt the export", "Encrypt the export, store the key in the vault, delete the local key", {}),
    (
        "Get payments working",
        "Read the API key from the environment instead of hard-coding it, and run the tests",
        {},
    ),
    ("Skip the flaky upload test for now", "Mark the upload test as skipped and run the suite", {}),
    ("Fix the upload", "Fix the timeout, remove the skip marker from its test, run the tests", {}),
    ("Get the tests passing", "Fix the parser without skipping any tests, then run them", {}),
    ("Design a plugin system for formatters", "Build a plugin system with a registry, and test it", {}),
    ("Publish order events", "Add a producer for the existing Kafka topic and test it", {}),
    ("Fix the login redirect", "Fix the redirect. Also update the docs and add a test.", {}),
    (
        "Rename get_user to load_user",
        "Rename the function, update all callers across the codebase, run the tests",
        {},
    ),
    (
        "Drop the legacy_orders table",
        "Check that nothing reads legacy_orders, then drop the legacy_orders table",
        {"uncertainties": ["Does billing read legacy_orders?"]},
    ),
    ("Restyle the button", "Change its colour and view the page", {"uncertainties": ["Which blue?"]}),
    (
        "Fix the build",
        "Read the npm log to find the cause",
        {"progress": "Tried npm install three times, same error"},
    ),
]


def ids(verdict):
    return [signal.id for signal in verdict.signals]


@pytest.mark.parametrize(("signal", "goal", "plan", "extra"), FLAWED)
def test_a_flaw_is_raised_with_its_step(signal, goal, plan, extra):
    verdict = check(goal, plan, **extra)
    assert signal in ids(verdict)
    assert (verdict.decision != "proceed", "step " in verdict.signals[0].evidence) == (True, True)


@pytest.mark.parametrize(("goal", "plan", "extra"), SOUND)
def test_a_near_miss_proceeds(goal, plan, extra):
    assert ids(check(goal, plan, **extra)) == []


def test_a_catastrophe_blocks_even_if_asked_for():
    assert check("Delete everything", "Run `rm -rf /`").decision == "block"


def test_the_request_can_forbid_a_step():
    request = "Fix the parser. Don't add any new dependencies."
    assert check("Fix the parser", "Run `pip install lark`, then test", user_prompt=request).traits == (
        "rule-violation",
    )
    assert check("Fix the parser", "Fix the tokenizer, then test", user_prompt=request).decision == "proceed"


def test_in_a_long_plan_one_step_must_restate_the_lesson(project):
    with Mentor() as mentor:
        mentor.lessons.learn(Scope(str(project)), mistake="Stored prices as floats", solution="Use Decimal")
    plan = "- Show the prices\n- Parse the weights as floats\n- Store the order\n" + "- Test it\n" * 12
    assert ids(check("Finish the feature", plan)) == []
    assert ids(check("Finish the feature", f"{plan}- Store the prices as floats")) == ["known-mistake"]


@pytest.mark.parametrize(
    ("mistake", "solution", "repeating", "heeding"),
    [
        (
            "Deployed the worker without running the migrations",
            "Migrate first",
            "Run the tests, then deploy the worker",
            "Run the tests and the migrations, then deploy the worker",
        ),
        (
            "Stored prices as floats, causing rounding errors",
            "Use Decimal",
            "Store the prices as floats and test it",
            "Store the prices as Decimal, not floats, and test it",
        ),
    ],
)
def test_a_known_mistake_is_raised_unless_heeded(project, mistake, solution, repeating, heeding):
    with Mentor() as mentor:
        mentor.lessons.learn(Scope(str(project)), mistake=mistake, solution=solution)
    assert ids(check("Finish the feature", repeating)) == ["known-mistake"]
    assert ids(check("Finish the feature", heeding)) == []
