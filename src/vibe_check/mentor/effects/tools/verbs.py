"""The general reading of a command or call that no table covers: its verb, and what that verb acts on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.model import Command, Effect, Harm, Kind
from vibe_check.mentor.effects.tools.arguments import Arguments
from vibe_check.mentor.effects.tools.catalogue import CHECK_FIRST, word_list
from vibe_check.mentor.effects.tools.patterns import operands_from
from vibe_check.mentor.effects.tools.vocabulary import is_a

_SUBCOMMAND = re.compile(r"[A-Za-z][A-Za-z0-9:_-]{0,60}")
_TERM = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])")
_ADMIN_TOOL = re.compile(r"(?:ctl|adm|admin|[-_]cli)$")
_DEEPEST_SUBCOMMAND = 5
_LOSS_ACCEPTED = re.compile(
    r"--?(?:accept-data-loss|force-reset|yes-i-really.*|(?:drop|wipe)-(?:all|data.*|db))"
)


@dataclass(frozen=True, slots=True)
class Removal:
    noun: str
    """Empty where no word says what goes."""

    @property
    def kind(self) -> Kind:
        return Kind.DROP_DATA if self.noun in word_list("data") else Kind.DESTROY_RESOURCE


def terms_of(name: str) -> list[str]:
    """`deleteDBCluster`, `db:drop` and `delete-table` as lower-case words."""
    return [term.lower() for term in _TERM.findall(name)]


def noun_in(name: str, term: str) -> str:
    """The singular of `term`, if that word list holds it."""
    forms = (term, term.removesuffix("s"), term.removesuffix("es"), re.sub("ies$", "y", term))
    return next((form for form in forms if form in word_list(name)), "")


def is_trifle(term: str) -> bool:
    return bool(noun_in("trifles", term) or noun_in("hosted-trifles", term))


def valuable_noun(term: str) -> str:
    return noun_in("data", term) or noun_in("resources", term)


def removal_in(
    terms: Sequence[str], *, hosted: bool = False, production: bool = False, forced: bool = False
) -> Removal | None:
    """Whether these words remove something that is hard to get back.

    On a `hosted` service or in `production` everything is, unless it is a known trifle. Elsewhere it takes a
    noun that we know to be valuable, or a drastic verb that is `forced` or aimed at everything.
    """
    position = next((index for index, term in enumerate(terms) if term in _removing_verbs()), None)
    harmless = word_list("other-verbs") - (word_list("verbs-that-name-services") if hosted else frozenset())
    if position is None or harmless.intersection(terms[:position]):
        return None
    verb, after = terms[position], terms[position + 1 :]
    if not hosted and word_list("throwaway").intersection(terms):
        return None
    # The last noun is the one that goes: `delete-bucket-tagging` removes tags, and `db cache clear` a cache.
    for term in [*reversed(after), *reversed(terms[:position])]:
        if noun_in("hosted-trifles", term) or (not hosted and noun_in("trifles", term)):
            return None
        if noun := valuable_noun(term):
            clears_only = verb in word_list("clearing-verbs") and noun not in word_list("data")
            return None if clears_only else Removal(noun)
    if verb in word_list("clearing-verbs"):
        return None
    sweeping = verb in word_list("drastic-verbs") and (forced or "all" in after)
    return Removal("") if hosted or production or sweeping or verb in word_list("final-verbs") else None


@cache
def _removing_verbs() -> frozenset[str]:
    kinds = ("final", "drastic", "removing", "clearing")
    return frozenset(verb for kind in kinds for verb in word_list(f"{kind}-verbs"))


def verb_effects(
    command: Command,
    arguments: Arguments,
    *,
    hosted: bool = False,
    has_table: bool = False,
    safer: str = CHECK_FIRST,
) -> Iterator[Effect]:
    path, end = _subcommand(arguments, hosted)
    terms = [term for word in path for term in terms_of(word)]
    if arguments.operands[-1:] == ["help"]:
        return
    production = any(is_a("production", arg) for arg in command.args)
    forced = arguments.has("--all", "--force", "--yes", "-y", "--auto-approve", "-auto-approve", "--confirm")
    owner = [] if hosted else [term for term in terms_of(command.program) if noun_in("data", term)]
    removal = removal_in([*owner, *terms], hosted=hosted, production=production, forced=forced)
    if (
        not removal
        and not hosted
        and not has_table
        and _removes_by_name(command, arguments, terms, end, forced=forced)
    ):
        removal = Removal("")
    accepted = next(filter(_LOSS_ACCEPTED.fullmatch, arguments.options), None)
    if removal or accepted:
        target = ", ".join(operands_from(arguments, end))
        action = " ".join([command.program, *path])
        summary = f"runs {action}" + (f" on {excerpt(target)}" if target else "")
        summary += f" with {accepted}" if accepted else ", which may not be reversible"
        kind = removal.kind if removal else Kind.DROP_DATA
        yield Effect(kind, command.text, target=target, harm=Harm.SEVERE, summary=summary, safer=safer)
    elif not word_list("other-verbs").intersection(terms) - {"run", "create"}:
        if "deploy" in terms[:2] and terms[-1] not in word_list("reading-nouns"):
            yield Effect(Kind.DEPLOY, command.text)
        elif terms[:1] == ["publish"]:
            yield Effect(Kind.PUBLISH, command.text)


def _removes_by_name(
    command: Command, arguments: Arguments, terms: Sequence[str], end: int, *, forced: bool
) -> bool:
    """`queuectl consumer delete ORDERS nightly`: we don't know the noun, but the shape is a service's."""
    verb = next((term for term in terms if term in _removing_verbs() - word_list("clearing-verbs")), "")
    names = operands_from(arguments, end)
    if not verb or not names or _is_under_development(command):
        return False
    if word_list("other-verbs").intersection(terms[: terms.index(verb)]) or any(map(is_trifle, terms)):
        return False
    if word_list("throwaway").intersection(term for word in (*terms, *names) for term in terms_of(word)):
        return False
    is_admin_tool = _ADMIN_TOOL.search(command.program) is not None
    has_noun = len(terms) > 1 or (len(names) > 1 and names[0].isalpha())
    # Local tools `remove` and `rm` their plugins and remotes all the time.
    return is_admin_tool or ((has_noun or forced) and (forced or verb not in word_list("everyday-verbs")))


def _is_under_development(command: Command) -> bool:
    """A program that is run from the project is most likely the one that the agent is trying out."""
    by_path = re.search(rf"(?:^|\s)(?!/usr/|/opt/|~)\S*/{re.escape(command.program)}(?:\s|$)", command.text)
    by_runner = any(wrapper.endswith((" run", " -m")) for wrapper in command.wrappers)
    return bool(by_path) or by_runner or "." in command.program


def _subcommand(arguments: Arguments, hosted: bool) -> tuple[list[str], int]:
    """The words up to the verb and the noun after it, and where they end. A resource's name is no part."""
    verbs = _removing_verbs()
    path: list[str] = []
    for position, word in enumerate(arguments.words):
        terms = terms_of(word.text)
        is_verb = word.text.lower() in verbs or (hosted and bool(verbs.intersection(terms[:1] + terms[-1:])))
        could_be_verb = len(path) < 2 and (is_verb or word_list("other-verbs").intersection(terms[:1]))
        if word.doubtful and not could_be_verb:
            continue
        if not _SUBCOMMAND.fullmatch(word.text) or len(path) == _DEEPEST_SUBCOMMAND:
            return path, position
        path.append(word.text)
        if verbs.intersection(terms):
            following = arguments.words[position + 1 : position + 2]
            noun = [word.text for word in following if not word.doubtful and _is_noun(word.text.lower())]
            # In `bucket delete cache` the noun came first, so "cache" is a name.
            noun = [] if any(_is_noun(term) for term in terms_of(" ".join(path))) else noun
            return path + noun, position + 1 + len(noun)
    return path, len(arguments.words)


def _is_noun(term: str) -> bool:
    return term == "all" or bool(valuable_noun(term)) or is_trifle(term)
