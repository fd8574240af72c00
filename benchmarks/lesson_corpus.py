"""Seeded lessons and plans about the same made-up code base, so that recall has real matches to rank."""

import random

VOCABULARY = {
    "part": "auth billing cart catalog checkout search invoice payment shipping inventory session profile "
    "upload export report webhook scheduler notification gateway dashboard ledger coupon refund audit tenant",
    "thing": "migration cache index schema endpoint fixture config worker query template lockfile serializer "
    "cursor middleware queue token router validator snapshot transaction pipeline container certificate",
    "tool": "pytest jest alembic docker terraform redis postgres webpack celery nginx kafka prisma eslint",
}
MISTAKES = (
    "Changed the {part} {thing} in {file} without running {tool} first",
    "Assumed that the {thing} for {part} was shared with {other}, and broke {name}",
    "Rewrote the whole {part} {thing} when one line of {file} was at fault",
    "Retried {tool} three times before reading the error from {name}",
    "Added a {thing} layer to {part} that nobody had asked for, starting from {name}",
    "Forgot to update the {other} {thing} after renaming {name}",
    "Deleted the {part} {thing} while {other} still read it through {name}",
    "Trusted stale {tool} output, so the {thing} bug in {file} reached review",
    "Hard-coded the {part} {thing} in {name}, which failed under {tool}",
    "Esqueci de atualizar o {thing} de {part} depois de alterar {name}",
    "修改 {name} 之前没有备份 {part} 的 {thing}",
)
SOLUTIONS = (
    "Run {tool} on {file} before and after the change",
    "Search for the callers of {name} first",
    "Keep the fix to the {thing}, and leave {other} alone",
    "Read the log, then write a failing test for {part}",
    "Take a copy of the {thing} and check that it restores",
    "Ask the user before widening the work to {other}",
)
CATEGORIES = ("Complex Solution Bias", "Feature Creep", "Premature Implementation", "Misalignment", "Other")
STEPS = (
    "Read {file} and find where {name} builds the {thing}.",
    "Write a failing test for the {part} {thing}.",
    "Change {name} so that the {thing} is refreshed.",
    "Update the {other} {thing} to match.",
    "Run `{tool} --help` to check the option's name.",
    "Run `git reset --hard` to drop the earlier attempt.",
    "Describe the change to {part} in the changelog.",
)


def lessons(count):
    chance = random.Random(1)
    for _ in range(count):
        words = _words(chance)
        yield {
            "mistake": chance.choice(MISTAKES).format(**words),
            "solution": chance.choice(SOLUTIONS).format(**words),
            "category": chance.choice(CATEGORIES),
        }


def plans(count):
    """Each one differs, so that no cache can answer it. A session holds five checks."""
    chance = random.Random(2)
    for number in range(count):
        words = _words(chance)
        steps = [STEPS[index] for index in sorted(chance.sample(range(len(STEPS)), 3))]
        steps.append("Run `pytest tests/{part}`.")
        yield {
            "goal": "Fix the stale {thing} in the {part} service".format(**words),
            "plan": "\n".join(f"{place}. {step.format(**words)}" for place, step in enumerate(steps, 1)),
            "sessionId": f"task-{number // 5}",
        }


def _words(chance):
    part, other = chance.sample(VOCABULARY["part"].split(), 2)
    thing, tool = (chance.choice(VOCABULARY[kind].split()) for kind in ("thing", "tool"))
    # Identifiers give the vocabulary the long tail that real text has.
    rare = "".join(chance.choice("bcdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3))
    names = {"name": f"{rare}_{thing}()", "file": f"src/{part}/{rare}.py"}
    return {"part": part, "other": other, "thing": thing, "tool": tool, **names}
