"""Read a rule statement by statement, and keep only the checks that nothing around them qualifies."""

from dataclasses import dataclass, field, replace
from itertools import chain

from vibe_check.mentor.rules.checks import Check
from vibe_check.mentor.rules.checks.commands import CommandPattern, Runs
from vibe_check.mentor.rules.checks.git import Branch
from vibe_check.mentor.rules.checks.outside import Network
from vibe_check.mentor.rules.grammar import context
from vibe_check.mentor.rules.grammar.acts import RuleAct, read_act
from vibe_check.mentor.rules.grammar.choices import read_choice, recommended
from vibe_check.mentor.rules.grammar.coordination import Group, split_groups, split_statement
from vibe_check.mentor.rules.grammar.markup import Statement, reveal, sentences, split_examples
from vibe_check.mentor.rules.grammar.moods import Directive, bare, read_directive, verb_phrases
from vibe_check.mentor.rules.grammar.phrases import base_form, is_plain, whole, without
from vibe_check.mentor.rules.grammar.requirements import is_tests_first, read_order, required_before
from vibe_check.mentor.rules.model import Ban, CompiledRule, Force, RuleClause

# Verbs that make sense with no object, as the first does in "never force-push or edit `.env`".
_STAND_ALONE = ("force-push", "push", "commit", "deploy", "publish", "amend", "rebase", "stash", "stage")
_ONLY_THROUGH = (
    r"(?P<what>.+?) (?:(?:are|is|must|may|should|can|only|be) )+(?:made|changed|modified|edited|updated|done)"
    r"(?: only)? (?:through|via|by) (?P<way>.+)"
)
_MAX_STATEMENT_CHARS = 600


@dataclass
class _Found:
    clauses: list[RuleClause] = field(default_factory=list)
    bans: list[Ban] = field(default_factory=list)
    requires_tests_first: bool = False
    is_partial: bool = False

    def __bool__(self) -> bool:
        return bool(self.clauses or self.bans or self.requires_tests_first)

    def add(self, force: Force, checks: tuple[Check, ...] | list[Check], complete: bool) -> None:
        self.clauses += [RuleClause(force, check) for check in checks]
        self.is_partial |= not (checks and complete)

    def absorb(self, other: "_Found") -> None:
        self.clauses += other.clauses
        self.bans += other.bans
        self.requires_tests_first |= other.requires_tests_first
        self.is_partial |= other.is_partial


def compile_text(text: str) -> CompiledRule:
    read: list[_Found] = []
    instead: list[CommandPattern] = []
    topic = context.Topic()
    for sentence in sentences(text):
        statements = _statements(sentence)
        instead += [command for statement in statements for command in recommended(bare(statement.text)[0])]
        read.append(_Found())
        _read_sentence(statements, topic, read)
    total = _Found()
    for found in read:
        total.absorb(found)
    if {type(clause.check) for clause in total.clauses} == {Network} and whole(r"(?s).*\btests?\b.*", text):
        # Beside a word about tests, "no network" may be about the tests and not about the agent.
        total.clauses = []
    clauses = tuple(dict.fromkeys(_with_advice(clause, instead) for clause in total.clauses))
    return CompiledRule(text, clauses, tuple(total.bans), total.requires_tests_first, total.is_partial)


def _read_sentence(statements: list[Statement], topic: context.Topic, read: list[_Found]) -> None:
    """Fills the last of `read`. An exception takes back this sentence so far, or else the one before."""
    is_narrowed = False
    for statement in statements:
        plain, is_hedged = bare(statement.text)
        said = _read(topic.resolve(plain), statement.text, is_hedged)
        topic.note(statement, is_directive=bool(said))
        if context.is_exception(statement, is_directive=bool(said)):
            reach = len(read) if context.excepts_all(statement) else 1 if read[-1] else 2
            read[-reach:] = [_Found(is_partial=True)]
            is_narrowed = True
        elif is_narrowed:
            read[-1].is_partial |= bool(said)
        else:
            is_label = not said and not read[-1] and statement is not statements[-1]
            is_narrowed = is_label and context.sets_scene(statement, statements[-1])
            read[-1].absorb(said)


def _statements(sentence: list[Statement]) -> list[Statement]:
    parts = []
    for statement in sentence:
        # "Use X, never Y" and "Before X, always Y" are single statements.
        is_choice = whole(
            r"(?:always )?(?:use|prefer|run) [^,]+,? (?:and |but )?(?:not|never) (?!use|run).+|.+ but not .+",
            statement.text,
        )
        is_single = is_choice or context.has_condition_first(statement.text)
        texts = [statement.text] if is_single else split_statement(statement.text)
        parts += [replace(statement, text=text[:_MAX_STATEMENT_CHARS]) for text in texts]
    return parts


def _read(statement: str, written: str, is_hedged: bool) -> _Found:
    found = _Found()
    if len(written) >= _MAX_STATEMENT_CHARS:
        return _Found(is_partial=True)
    if is_tests_first(statement):
        return _Found(requires_tests_first=True)
    if "only" in statement and (only := whole(_ONLY_THROUGH, statement)):
        return _Found(
            bans=[Ban("block", "change", reveal(only["what"]), unless=reveal(only["way"]))], is_partial=True
        )
    if directive := read_directive(statement):
        _read_directive(replace(directive, force="reflect") if is_hedged else directive, found)
        return found
    is_soft = is_hedged or whole(r"(?:try to|prefer to|consider|it's best to) .*", statement) is not None
    order = without(
        r"^(?:(?:you |agents )?(?:must|should|need to|have to)|try to|prefer to"
        r"|(?:make sure|be sure|remember) (?:to|you)|always) (?:always )?",
        statement,
    )
    checks, complete = read_order(order)
    if checks:
        found.add("reflect" if is_soft else "block", checks, complete)
    elif choice := read_choice(f"always {statement}" if whole(r"always use .*", written) else statement):
        force: Force = "reflect" if is_soft else choice.force
        found.add(force, choice.checks, choice.is_complete)
        if choice.rejected:
            found.bans.append(Ban(force, "use", reveal(choice.rejected), bool(choice.checks)))
    else:
        found.is_partial = whole(r".*\b(?:always|must|never|should|do not|don't)\b.*", written) is not None
    return found


def _read_directive(directive: Directive, found: _Found) -> None:
    if gated := whole(r"(.+?) (?:without|before|unless|until) (?:first )?(.+)", directive.phrase):
        checks, complete = required_before(gated[2], gated[1])
        found.add(directive.force, checks, complete)
        return
    if failing := whole(
        r"(.+?) (?:(?:with|on) (?:failing|broken|red) tests"
        r"|(?:if|when|while) (?:the |any )?tests (?:fail|are failing))",
        directive.phrase,
    ):
        found.add(directive.force, *required_before("run the tests", failing[1]))
        return
    readings = [
        _read_phrase(phrase, directive.force)
        for phrase in (verb_phrases(directive.phrase) if directive.is_noun else [directive.phrase])
    ]
    with_checks = (reading for reading in readings if reading.clauses)
    with_verb = (reading for reading in readings if reading.bans and base_form(reading.bans[0].verb))
    found.absorb(next(chain(with_checks, with_verb), readings[-1]))


def _read_phrase(phrase: str, force: Force) -> _Found:
    found = _Found()
    groups, after = split_groups(phrase)
    if after and not groups[-1].rest:
        return _Found(is_partial=True)  # "Never commit and push" may forbid only the pair.
    acts = [_read_group(groups, at) for at in range(len(groups))]
    # What narrows the last verb may narrow all: "never edit `a` or delete `b` on Fridays".
    is_narrowed = any(
        not act.checks and not is_plain(group.rest) for group, act in zip(groups, acts, strict=True)
    )
    is_narrowed |= context.has_condition(after)
    for at, (group, act) in enumerate(zip(groups, acts, strict=True)):
        checks = () if is_narrowed else act.checks
        found.add(force, checks, act.is_complete)
        verb, _, rest = group.phrase.partition(" ")
        target = split_examples(rest or _shared_object(groups, at))[0]
        found.bans.append(Ban(force, verb.lower(), reveal(target), bool(checks) and act.is_complete))
    return found


def _shared_object(groups: list[Group], at: int) -> str:
    return next((group.rest for group in groups[at + 1 :] if group.rest and group.verb), "")


def _read_group(groups: list[Group], at: int) -> RuleAct:
    group = groups[at]
    if whole(r"it|them", group.rest) and at:
        return read_act(f"{group.verb} {without(r' (?:to|in|on) .*', groups[at - 1].rest)}")
    shared = _shared_object(groups, at)
    if group.rest or not shared:
        return read_act(group.phrase)
    act = read_act(f"{group.verb} {shared}")
    if act.checks or group.verb not in _STAND_ALONE:
        return act
    owner = next(later for later in range(at + 1, len(groups)) if groups[later].rest and groups[later].verb)
    return read_act(group.verb) if _read_group(groups, owner).checks else RuleAct()


def _with_advice(clause: RuleClause, instead: list[CommandPattern]) -> RuleClause:
    """What the rule itself recommends must pass."""
    check = clause.check
    if isinstance(check, Runs):
        better = tuple(dict.fromkeys(command for command in instead if command not in check.forbidden))
        return replace(clause, check=replace(check, instead=better))
    if isinstance(check, Branch) and any("--force-with-lease" in command.words for command in instead):
        return replace(clause, check=replace(check, allows_lease=check.operation == "force-push"))
    return clause
