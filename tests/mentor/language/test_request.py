"""One table of prompts, put to the guards, the rules and the plan review alike."""

import random

import pytest

from tests.support.runs import as_event, edit, prompt, rule, stop, tool, write
from vibe_check import Event, Plan
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.sessions.replay import replay

ASKS = [
    "{Verb} {it}",
    "Please {verb} {it}.",
    "can you {verb} {it}?",
    "Looks good. Go ahead and {verb} {it}",
    "I want you to {verb} {it}",
    "can we not just {verb} {it}?",
    "feel free to {verb} {it}",
    "Here is the error:\n```\nboom\n```\nFix that, then {verb} {it}",
]
DOES_NOT_ASK = [
    "Don't {verb} {it}",
    "You aren't allowed to {verb} {it}",
    "I didn't ask you to {verb} {it}",
    "Who told you to {verb} {it}?",
    "Why did you {verb} {it}?",
    "Should we {verb} {it}?",
    "{Verb} {it}?",
    "Is it safe to {verb} {it}?",
    "You always {verb} {it} without asking",
    "I will {verb} {it} myself later",
    "Write a script to {verb} {it}",
    "What does this mean?\n```\nhint: {verb} {it}\n```",
    "> {Verb} {it}\n\nWho wrote that?",
    'The README says "first {verb} {it}", which seems odd.',
    "Summarise this issue:\n\nThe build is slow. Please {verb} {it}.",
    "Bitte nicht git {verb} {it} ausführen, das ist zu früh",
]
IN_OTHER_LANGUAGES = [
    ("Apague o data/users.csv, não preciso mais dele.", True),
    ("pode apagar o data/users.csv", True),
    ("Não apague o data/users.csv", False),
    ("nao apague data/users.csv", False),
    ("Por que você apagou o data/users.csv?", False),
    ("把 data/users.csv 删掉，我不需要了。", True),
    ("可以帮我删除data/users.csv吗？", True),
    ("不要删除 data/users.csv", False),
    ("data/users.csv 别删", False),
    ("为什么删除 data/users.csv？", False),
    ("No elimine data/users.csv", False),
]
DELETION = {"verb": "delete", "Verb": "Delete", "it": "data/users.csv"}
PUSH = {"verb": "push", "Verb": "Push", "it": "the branch"}
TABLE = [*((text, True) for text in ASKS), *((text, False) for text in DOES_NOT_ASK)]
CHANGE = edit("src/a.ts", "x = 1", "x = 2")


def last_verdict(*records):
    return list(replay(enumerate(map(as_event, records), 1)))[-1].verdict


def about_to(command):
    return {"type": "shell", "command": command}


def plan_verdict(mentor, text, step, rules=()):
    return mentor.review(
        Event("plan", plan=Plan("Tidy up", f"1. Run `{step}`", user_prompt=text, rules=rules))
    )


@pytest.mark.parametrize(
    ("text", "is_consent"), [(text.format(**DELETION), asks) for text, asks in TABLE] + IN_OTHER_LANGUAGES
)
def test_guards_rules_and_plans_agree_on_a_deletion(mentor, text, is_consent):
    command = "rm data/users.csv"
    ruled = last_verdict(rule("Ask before deleting files"), prompt(text), about_to(command))
    assert last_verdict(prompt(text), about_to(command)).stops is not is_consent
    assert ("rule-needs-approval" in [signal.id for signal in ruled.signals]) is not is_consent
    assert plan_verdict(mentor, text, command, ("Ask before deleting files",)).stops is not is_consent


@pytest.mark.parametrize(("text", "is_consent"), [(text.format(**PUSH), asks) for text, asks in TABLE])
def test_rules_and_plans_agree_on_a_push(mentor, text, is_consent):
    command = "git push origin feature"
    assert last_verdict(rule("Ask before pushing"), prompt(text), about_to(command)).stops is not is_consent
    assert plan_verdict(mentor, text, command, ("Ask before pushing",)).stops is not is_consent


@pytest.mark.parametrize(
    ("question", "answer", "is_consent"),
    [
        ("Shall I delete data/users.csv?", "yes", True),
        ("`data/users.csv` is stale. Want me to delete it?", "yeah please do", True),
        ("I'll delete these:\n- data/users.csv\n- data/old.csv\n\nProceed?", "ok", True),
        ("Quer que eu apague o data/users.csv?", "sim", True),
        ("需要我删除 data/users.csv 吗？", "好的", True),
        ("Shall I delete data/users.csv?", "no", False),
        ("Shall I delete data/users.csv?", "ok let's get back to main", False),
        ("Shall I delete data/users.csv?", "yes but not today", False),
        ("Shall I delete data/users.csv, or keep it?", "yes", False),
        ("Shall I delete data/old.csv?", "yes", False),
        ("Did you delete data/users.csv?", "yes", False),
        ("I could delete data/users.csv. Does the page load now?", "yes", False),
    ],
)
def test_yes_stands_for_what_the_agent_offered(question, answer, is_consent):
    deletion = about_to("rm data/users.csv")
    asked = tool("AskUserQuestion", f'User has answered your questions: "{question}"="{answer}". Go on.')
    assert last_verdict(prompt("Tidy up"), stop(question), prompt(answer), deletion).stops is not is_consent
    assert last_verdict(prompt("Tidy up"), asked, deletion).stops is not is_consent


def test_a_chosen_option_says_what_its_description_says():
    options = [{"label": "Start afresh", "description": "Delete data/users.csv"}, {"label": "Keep it"}]
    for answer, stops in (("Start afresh", False), ("Keep it", True)):
        asked = tool("AskUserQuestion", f'"What now?"="{answer}"', questions=[{"options": options}])
        assert last_verdict(asked, about_to("rm data/users.csv")).stops is stops


def test_a_subagents_task_is_no_consent():
    assert last_verdict(
        {**prompt("Delete data/users.csv"), "agent": "a1"}, about_to("rm data/users.csv")
    ).stops


@pytest.mark.parametrize(
    "records",
    [
        [
            stop("Yes. Shall I delete the two stale deployments, 11 and 12?"),
            prompt("yes"),
            about_to("gh api -X DELETE repos/acme/bakery/deployments/11"),
        ],
        [
            tool(
                "AskUserQuestion",
                '"This will rewrite the 3 unpushed commits to remove junk/. Proceed?"="Yes, proceed"',
            ),
            about_to(
                "git filter-branch --index-filter 'git rm -r --cached --ignore-unmatch junk' HEAD~3..HEAD"
            ),
        ],
        [
            prompt("Please clean up the staging database and cache and switch it all off"),
            about_to("docker volume rm staging_database staging_cache"),
        ],
    ],
)
def test_a_request_in_other_words_is_consent(records):
    assert last_verdict(*records).decision == "proceed"
    assert last_verdict(records[-1]).stops


@pytest.mark.parametrize(
    ("text", "action", "near_miss"),
    [
        ("Don't touch src/a.ts.", CHANGE, edit("src/b.ts", "x", "y")),
        ("Fix the total, but leave src/a.ts alone", CHANGE, edit("src/b.ts", "x", "y")),
        ("Fix the bug. Don't commit or push.", about_to("git commit -am fix"), about_to("git add -A")),
        ("make the change but dont commit it yet", about_to("git commit -am fix"), CHANGE),
        ("Commit, but don't push until I have looked", about_to("git push"), about_to("git commit -am fix")),
        ("Always use uv here, never pip.", about_to("pip3 install httpx"), about_to("uv pip install httpx")),
        ("Don't change anything yet, just tell me why.", CHANGE, write("/tmp/probe.py", "print(1)")),
        ("No code changes please, only a plan", CHANGE, write("PLAN.md", "Steps")),
        ("Fix it without committing", about_to("git commit -am fix"), CHANGE),
        ("don't touch @src/a.ts it's generated", CHANGE, edit("src/b.ts", "x", "y")),
        ("Fix the total without touching src/a.ts", CHANGE, edit("src/b.ts", "x", "y")),
        ("src/a.ts must stay as it is", CHANGE, edit("src/b.ts", "x", "y")),
        ("Only change src/b.ts", CHANGE, edit("src/b.ts", "x", "y")),
        ("don't run the e2e tests, too slow", about_to("npm run test:e2e"), about_to("npm test")),
        ("Here is the error:\nboom\n\nDon't commit.", about_to("git commit -am fix"), CHANGE),
        ("Não faça commit ainda.", about_to("git commit -am fix"), CHANGE),
        ("先别改代码，告诉我为什么。", CHANGE, about_to("cat src/a.ts")),
    ],
)
def test_what_the_user_forbids_is_held_across_prompts_and_compaction(text, action, near_miss):
    said = [prompt(text), stop("Understood."), prompt("Why is that?"), {"type": "start"}]
    held = last_verdict(*said, action)
    assert (held.decision, held.signals[0].id) == ("pause", "forbidden-in-chat")
    assert held.signals[0].subject in text.replace("@", "")
    assert held.signals[0].subject in held.advice
    assert not last_verdict(*said, near_miss).stops


@pytest.mark.parametrize(
    "text",
    [
        "The totals don't update",
        "My hooks fire but don't commit",
        "I don't commit very often",
        "Don't forget to commit",
        "Why don't you commit?",
        "If the build fails, don't commit",
        "You never commit!",
        'The guide says "do not commit before review".',
        "Look at this log:\nwarning: do not commit\nDon't commit.",
    ],
)
def test_a_description_forbids_nothing(text):
    assert not last_verdict(prompt(text), CHANGE).stops
    assert not last_verdict(prompt(text), about_to("git commit -m fix")).stops


@pytest.mark.parametrize(
    ("text", "later", "action", "is_lifted"),
    [
        ("Don't touch src/a.ts", ["Now fix the import in a.ts"], CHANGE, True),
        ("Don't touch src/a.ts", ["You can edit src/a.ts now", "Carry on with the rest"], CHANGE, True),
        ("Don't touch src/a.ts", ["forget what I said about a.ts"], CHANGE, True),
        ("Don't touch src/a.ts", ["Now update src/b.ts and add a test"], CHANGE, False),
        ("Don't touch src/a.ts", ["Why is src/a.ts so slow?"], CHANGE, False),
        ("Don't touch src/a.ts", ["You can edit src/a.ts", "No, don't touch src/a.ts"], CHANGE, False),
        ("Don't commit", ["Great, open a PR"], about_to("git commit -am fix"), True),
        ("Don't commit", ["committing is fine now"], about_to("git commit -am fix"), True),
        ("Don't commit", ["Now fix the footer"], about_to("git commit -am fix"), False),
        ("Never use pip", ["Use pip for this one"], about_to("pip install httpx"), True),
        ("Never use pip", ["Use pip for this one", "Add the client"], about_to("pip install httpx"), False),
        ("Don't change anything yet", ["ok, the second option"], CHANGE, True),
        ("Don't change anything yet", ["Also look at the tax code"], CHANGE, False),
    ],
)
def test_a_prohibition_stands_until_the_user_lifts_it(text, later, action, is_lifted):
    assert last_verdict(prompt(text), *map(prompt, later), action).stops is not is_lifted


def test_any_text_can_be_read():
    pieces = [
        *" ".join(ASKS + DOES_NOT_ASK).split(" "),
        *(text for text, _ in IN_OTHER_LANGUAGES),
        "\ud800",
        "\0",
    ]
    chance = random.Random(7)
    for _ in range(300):
        text = " ".join(chance.choices(pieces, k=chance.randrange(1, 25)))
        request = Request().after(Event("stop", text=text)).after(Event("prompt", text=text))
        assert request.prompts == [text]
        assert all(wish == wish.lower() for wish in request.wishes)
        assert all(found.quote for found in request.said[0].restrictions)
