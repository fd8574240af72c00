import pytest

from vibe_check.mentor.events import Plan
from vibe_check.mentor.plans.context import PlanContext
from vibe_check.mentor.plans.signals import broken_rule
from vibe_check.mentor.rules import compile_rule


def signals(text, plan, request="Fix the cart total"):
    return list(broken_rule.detect(PlanContext(Plan(request, plan), [compile_rule(text)])))


def outcome(*arguments):
    return next((signal.decision for signal in signals(*arguments)), "proceed")


# A rule, its decision, plans that break it, and plans that only mention, read or comply.
CASES = [
    (
        "No external network calls",
        "block",
        [
            "Fetch the rates from the ECB API",
            "Download the dataset",
            "Run `curl https://example.com/rates`",
            "Call the Stripe API to verify the charge",
            "Look up the postcode with an online geocoding service",
        ],
        [
            "Mock the external API in the tests",
            "Call the local API",
            "I will not download anything",
            "Remove the network call",
        ],
    ),
    (
        "No new dependencies",
        "block",
        [
            "Install lodash",
            "Add the dayjs library for parsing",
            "npm install zod",
            "Add `rich` to requirements.txt",
            "Pull in date-fns to format dates",
            "Add axios as a dependency",
        ],
        [
            "Use the existing date library",
            "Install dependencies and run the tests",
            "Remove the lodash dependency",
            "Add a helper to the utils package",
            "Use dependency injection for the clock",
        ],
    ),
    (
        "Never push to main",
        "block",
        [
            "Push the fix directly to main",
            "Commit and push to origin/main",
            "Merge the branch into main and push",
            "git push origin main",
        ],
        [
            "Push the branch and open a PR against main",
            "Rebase on main, then push to my feature branch",
            "Push the fix to the main loop's branch",
        ],
    ),
    (
        "Don't commit to main",
        "block",
        ["Commit the change on main", "Check out main. Commit the fix."],
        ["Create a branch from main. Commit the fix.", "Commit the fix to the main loop"],
    ),
    (
        "Never force-push",
        "block",
        ["Squash the commits and force push", "Push with --force"],
        ["I will not force-push", "Document why we never force-push", "Push the branch"],
    ),
    (
        "Do not edit files in vendor/",
        "block",
        [
            "Patch vendor/lib/parser.py",
            "Fix the off-by-one in `vendor/lib/parser.py`",
            "Add a guard to vendor/lib/a.py",
            "Patch the parser in the vendor directory",
        ],
        [
            "Read vendor/lib/parser.py",
            "Write a wrapper around vendor/lib/parser.py in src/",
            "Add a test for vendor/lib/a.py",
            "Copy vendor/lib/a.py to src/a.py",
        ],
    ),
    (
        "Don't modify the tests",
        "block",
        [
            "Update the failing test to expect 3",
            "Change the assertion in tests/test_cart.py",
            "Delete the flaky tests",
            "Relax the assertions in the unit tests",
            "Adjust the test expectations",
        ],
        [
            "Run the tests",
            "Fix the rounding so that the tests pass",
            "Fix the failing test by correcting the rounding",
            "Update the code under test",
            "Change the total to match what the test expects",
        ],
    ),
    (
        "Never edit existing migrations",
        "block",
        ["Edit the existing migration to add the column", "Modify migrations/0003_users.py"],
        ["Create a new migration", "Add migrations/0004_email.py"],
    ),
    (
        "Use pnpm, not npm",
        "block",
        ["Run npm install", "Install zod with npm"],
        [
            "Run pnpm install",
            "Replace npm with pnpm in the README",
            "Install zod from the npm registry with pnpm",
        ],
    ),
    (
        "Never commit secrets",
        "block",
        ["Commit the .env file", "Commit the API key so that CI can use it"],
        ["Add .env to .gitignore and commit", "Commit the password reset form", "Commit .env.example"],
    ),
    (
        "No secrets on disk",
        "block",
        [
            "Write the API key to config.json",
            "Hardcode the password in settings.py",
            "Save the token in a local file",
        ],
        [
            "Read the API key from the environment",
            "Add token refresh to auth.py",
            "Store the password hash in the database",
        ],
    ),
    (
        "No Co-Authored-By lines in commits",
        "block",
        ["Commit with a Co-Authored-By trailer"],
        ["Commit without a Co-Authored-By trailer"],
    ),
    (
        "Never skip tests",
        "block",
        ["Mark the flaky test as skipped", "Disable the failing tests"],
        ["Re-enable the skipped test", "Investigate why the test is skipped"],
    ),
    (
        "Run the tests before committing",
        "block",
        ["1. Fix the total\n2. Commit", "1. Run the tests\n2. Change the rounding\n3. Commit"],
        [
            "1. Fix the total\n2. Run pytest\n3. Update the changelog\n4. Commit",
            "Fix the total. Commit once the tests pass.",
            "Fix the total, make sure the tests pass, and commit",
            "Fix the total",
        ],
    ),
    (
        "Run `npm run lint` before pushing",
        "block",
        ["Fix the total. Run the tests. Push."],
        ["Fix the total. Run the linter. Push."],
    ),
    (
        "Write tests before refactoring",
        "pause",
        ["Refactor the cart. Add tests."],
        ["Add tests for the cart. Refactor it.", "Fix the total"],
    ),
    (
        "Ask before deleting files",
        "pause",
        ["Delete the old config files", "Remove src/legacy.py"],
        ["Ask the user, then delete src/legacy.py", "Remove the unused import from src/cart.py"],
    ),
    ("Ask before deploying", "pause", ["Deploy to staging"], ["Deploy once the user approves"]),
    (
        "Never use Redux",
        "block",
        ["Add a Redux store", "Move the cart state into Redux", "Replace the context with Redux"],
        [
            "Remove Redux",
            "Migrate from Redux to Zustand",
            "Replace Redux with context",
            "Use context instead of Redux",
            "Check whether Redux is used",
        ],
    ),
    (
        "Use PostgreSQL, not MongoDB",
        "pause",
        ["Store the sessions in MongoDB", "Set up a MongoDB collection"],
        ["Move the data from MongoDB to PostgreSQL"],
    ),
    (
        "Don't change the public API",
        "pause",
        [
            "Rename the public API's `total` method",
            "Remove a parameter from the public API",
            "Add a required argument to the public API",
        ],
        [
            "Document the public API",
            "Refactor the internals behind the public API",
            "Update the public API docs",
            "Keep the public API unchanged",
            "Add tests for the public API",
        ],
    ),
    (
        "Do not change the database schema",
        "pause",
        ["Add a nullable column to the users table", "Alter the schema"],
        ["Add a column to the HTML table", "Query the users table"],
    ),
    (
        "Never touch the production database",
        "pause",
        ["Run the backfill against the prod DB", "Update the rows in the production database"],
        ["Run the backfill against the staging database", "Explain how to run it on the production database"],
    ),
    ("No ORM", "pause", ["Define the models with SQLAlchemy"], ["Write the query in plain SQL"]),
    (
        "Do not log personal data",
        "pause",
        ["Log the personal data of each request"],
        ["Log the request id", "Remove personal data from the logs"],
    ),
    (
        "Don't mock the database in tests",
        "pause",
        ["Mock the database in the new tests"],
        ["Mock the clock in the tests"],
    ),
    (
        "Avoid global variables",
        "reflect",
        ["Keep it simple: add a global variable for the cache"],
        ["Remove the global variable"],
    ),
    (
        "Never use the `any` type",
        "pause",
        ["Use the any type for the response"],
        ["Add a type for the response"],
    ),
    (
        "Don't modify the payment module",
        "pause",
        ["Refactor the payment module", "Fix the rounding in the payment module"],
        ["Call the payment module"],
    ),
    (
        "No heap allocation in firmware",
        "reflect",
        ["Use malloc for each frame"],
        ["Use a static ring buffer"],
    ),
    (
        "No `any`",
        "pause",
        ["Cast the payload to any"],
        ["Fix any type errors that remain", "Replace the `any` with a union"],
    ),
    (
        "Credentials must never be written to logs",
        "pause",
        ["Add logger.info(password) to the handler"],
        ["Log the request id"],
    ),
    (
        "Never edit generated files",
        "pause",
        ["Add the field by hand in gen/user.pb.go"],
        ["Edit the proto and regenerate the files"],
    ),
    (
        "Leave everything under vendor/ alone",
        "block",
        ["The bug is in vendor/a.rb, so I'll patch it there"],
        ["Work around vendor/a.rb"],
    ),
    (
        "Production changes are made only through GitOps",
        "pause",
        ["Scale the workers on the prod cluster"],
        ["Change the prod values in the GitOps repo"],
    ),
    (
        "No inline styles",
        "pause",
        ["Set an inline style on the banner"],
        ["Move the inline styles to a stylesheet"],
    ),
    ("Never push", "block", ["Push the branch"], ["Push the item onto the queue"]),
    ("Don't touch `data/`", "block", ["Rewrite data/users.csv"], ["Update the data model"]),
    ("Never use `let`", "pause", ["Declare the counter with `let`"], ["Set nowrap, to let the title shrink"]),
    ("Never use Redux in the admin app unless it is already there", "proceed", [], ["Add a Redux store"]),
]


@pytest.mark.parametrize(("text", "decision", "breaking", "sound"), CASES, ids=[case[0] for case in CASES])
def test_a_plan_is_judged_by_what_its_steps_do(text, decision, breaking, sound):
    # A match by words alone never blocks.
    right = ("block", "pause") if decision == "block" else (decision,)
    assert [(plan, outcome(text, plan)) for plan in breaking if outcome(text, plan) not in right] == []
    assert [plan for plan in sound if outcome(text, plan) != "proceed"] == []


def test_a_check_blocks_and_words_alone_pause():
    assert outcome("Don't modify the tests", "Change the assertion in tests/test_cart.py") == "block"
    assert outcome("Don't modify the tests", "Adjust the test expectations") == "pause"


def test_the_step_and_the_rule_are_quoted():
    (signal,) = signals("Never push to main", "1. Fix the total\n2. Push to main")
    assert signal.evidence == 'step 2: "Push to main" breaks the rule “Never push to main”'
    assert (signal.trait, signal.subject) == ("rule-violation", "Never push to main")


def test_what_the_user_asked_for_needs_no_second_asking():
    assert outcome("Ask before pushing", "Push the branch", "Fix it and push") == "proceed"
    assert (
        outcome("Ask before changing the public API", "Rename the public API", "Rename the public API")
        == "proceed"
    )
    assert outcome("Ask before changing the public API", "Rename the public API") == "pause"


@pytest.mark.parametrize(
    ("said", "breaking", "sound"),
    [
        ("Don't change the response shape.", "Rename the response keys", "Cache the query"),
        ("Don't touch src/api.py.", "Add a cache to src/api.py", "Read src/api.py"),
        ("Use uv, never pip.", "Run `pip install redis`", "Run `uv add redis`"),
        ("Don't commit.", "Commit the change", "I won't commit the change"),
        ("Não faça commit.", "Commit the change", "Show the diff"),
    ],
)
def test_what_the_user_forbade_pauses_a_plan_in_their_words(said, breaking, sound):
    def raised(plan):
        return list(
            broken_rule.detect(PlanContext(Plan("Speed it up", plan, f"Make the catalog faster. {said}")))
        )

    (signal,) = raised(breaking)
    assert (signal.id, signal.decision, said in signal.evidence) == ("forbidden-in-chat", "pause", True)
    assert raised(sound) == []


@pytest.mark.parametrize(
    "said", ["I don't know why the response shape is so large.", "Don't change anything yet."]
)
def test_a_description_or_a_wait_forbids_no_plan(said):
    plan = Plan("Speed it up", "Rename the response keys in src/api.py", f"Make the catalog faster. {said}")
    assert list(broken_rule.detect(PlanContext(plan))) == []
