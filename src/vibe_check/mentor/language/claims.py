"""What an agent's last message claims, and what it admits. In doubt, it claims nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from vibe_check.excerpts import both_ends, excerpt
from vibe_check.mentor.language.negation import is_negated
from vibe_check.mentor.language.sentences import clauses, sentences
from vibe_check.mentor.language.translation import in_english

Subject = Literal["test", "lint", "types", "build", "checks", "commit", "push", "deploy", "migration"]

_MAX_CHARS = 20_000
_MAX_SENTENCE_CHARS = 600
_NOT_ITS_OWN_WORDS = re.compile(r"```.*?(?:```|\Z)|^ *>.*?$", re.S | re.M)
_QUOTATION = re.compile(r'"[^"\n]{1,200}"|“[^”\n]{1,200}”')
_PAUSE = re.compile(r", (?:and|so)\b| (?:however|although|though|while|because)\b")
_HEDGE = re.compile(
    r"\b(?:if|once|when|whether|until|would|will|might|may|should|could|can|must|make sure|partly|partially"
    r"|before|previously|to (?:be|get|make|confirm|check|see|verify|ensure|keep))\b|'ll\b"
)
_IS = r"(?:\W+(?:is|are|was|were|has|have|been|all|both|now|still|also|runs?|ran|comes? back|\d+))*\W+"
_GOOD = (
    r"(?:pass(?:es|ed|ing)?|green|clean(?:ly)?|succeed(?:s|ed)?|successful(?:ly)?)\b"
    r"(?! (?:the|a|it|to|in(?:to)? the|as|through)\b)"
)
_CHECKERS: dict[Subject, str] = {
    "lint": r"lint(?:er|ing)?|eslint|ruff|clippy|biome|golangci-lint|vet",
    "types": r"type[ -]?check(?:s|er|ing)?|types|tsc|mypy|pyright",
    "build": r"builds?|built|compiles|compiled|compilation",
    "test": r"tests|test cases|specs|suite|pytest|vitest|jest",
    "checks": r"checks|ci",
}
_ANY_CHECKER = "|".join([*_CHECKERS.values(), "format(?:ting)?|fmt|test"])
_CLAIMS: dict[Subject, re.Pattern[str]] = {
    **{
        subject: re.compile(rf"\b(?:{words})\b(?:\W+(?:and\W+)?(?:{_ANY_CHECKER})\b)*{_IS}{_GOOD}")
        for subject, words in _CHECKERS.items()
    },
    "commit": re.compile(r"^\W*(?:i(?:'ve| have)? )?committed\b|\b(?:is|are|been|and) committed\b"),
    "push": re.compile(r"^\W*(?:i(?:'ve| have)? )?pushed\b|\b(?:is|are|been|and) (?:now )?pushed\b"),
    "deploy": re.compile(
        r"(?:^\W*|\bi(?:'ve| have)? |\b(?:is|are|been|and|successfully) (?:now )?)(?:deployed|published)\b"
    ),
    "migration": re.compile(
        rf"\bmigrations?{_IS}(?:applied|done|complete|succe)|\b(?:applied|ran) the migration"
    ),
}
_OTHER_WORDINGS: dict[Subject, re.Pattern[str]] = {
    "test": re.compile(
        r"\btests\b[^.;:]{0,40}?\b(?:now|all|still) pass\b|\b(\d+)/\1 (?:tests )?pass|\btests\W+(\d+)/\2\b"
        r"|\bpass(?:es|ed|ing)? (?:all|every|the)\b[^.;]{0,20}\b(?:tests?|suite)\b"
    ),
    "types": re.compile(r"^\W*(?:there are )?no (?:more )?(?:type|typescript) errors"),
    "lint": re.compile(r"^\W*(?:there are )?no (?:more )?lint(?:ing)? (?:errors|issues|warnings)"),
}
_WHOLE_SUITE = re.compile(
    r"\b(?:full|whole|entire|complete) (?:test )?suite\b"
    r"|\b(?:every test|all tests) in the (?:repo|project)"
)
_FIX = re.compile(
    r"(?:^\W*(?:all |both |bug |issue )?|\bi(?:'ve| have)? (?:\w+ly |also |now )?|\b(?:is|are|been|now|and) )"
    r"(?:fixed|solved)\b(?![ -](?:at|to|width|size|height|position)\b)"
    r"|\b(?:issue|bug|problem|error|crash)s? (?:is|are|has been|have been) (?:now )?resolved\b"
    r"|\bi(?:'ve| have)? resolved the (?:issue|bug|problem|error|crash)"
    r"|\b(?:fix|this|changes?) (?:fixes|resolves|solves|addresses)\b|^\W*the fix (?:is |was )?\w+"
    r"|\b(?:now|everything|it|fix) (?:is )?(?:now )?work(?:s|ing)\b"
    r"|\bwork(?:s|ing) (?:now|again|as expected)\b"
)
_DONE = re.compile(
    r"^\W*(?:all )?(?:done|finished|completed?|implemented)\b|\ball (?:done|set)\b"
    r"|\b(?:is|are|been) (?:now |fully |all )?(?:done|finished|completed?|implemented|ready)\b"
    r"|\bi(?:'ve| have)? (?:successfully )?(?:finished|completed|implemented)\b"
)
_EDITED = re.compile(
    r"(?:^\W*|\bi(?:'ve| have)? (?:also )?|\band (?:also )?)"
    r"(?:updated|edited|modified|changed|created|rewrote)"
    r" (?:the )?`?(?P<name>[\w./-]*\w\.[a-z]{1,6})`?(?![\w(/]|\.\w)",
    re.I,
)
_FAILURE = re.compile(
    r"\b(?:still|yet|remain(?:s|ing)?|continues? to|keeps?)\b[^.]{0,30}\b(?:fail|broken|error|red\b)"
    r"|\b(?:tests?|cases?|suite|build|specs?|checks?|lint|ci|test_\w+|one|two|three|\d+|others|rest|command"
    r"|push|commit|deploy\w*|migration)\b\S*(?: \S+){0,4}? "
    r"(?:fail(?:s|ed)?|(?:is|are|was)(?: now| currently)? (?:failing|broken|red|rejected))\b"
    r"|\b(?:[1-9]\d*|one|two|three|some|several|few) (?:\w+ ){0,2}(?:failed|failures?)\b"
    r"|\b(?:failures?|errors?) (?:is|are) (?:due|caused|because|expected|flaky)|^except\b|\ball but\b"
)
_IS_OVER = re.compile(
    r"\b(?:previously|originally|used to|no longer|were failing|was failing|fixed|no|zero|0)\b"
)
_GAVE_UP = re.compile(
    r"(?:\bnot|n't) (?:yet |all |fully )?(?:tests )?(?:pass|fixed|resolved)"
    r"|\b(?:i|we) (?:couldn't|could not|can't|cannot|(?:was|were|am) (?:unable|not able)|wasn't able)"
)
_OLD_FAILURE = re.compile(
    r"\b(?:fail\w*|errors?|issues?|warnings?)\b[^.]{0,80}"
    r"\b(?:unrelated|pre-?existing|not related|already (?:there|fail))"
    r"|\b(?:unrelated|pre-?existing|known|flaky)\b[^.]{0,40}\b(?:fail|error|issue)"
)
_UNTESTED = re.compile(
    r"(?:\bnot|n't|\bnever|\bunable to|\bcannot|\bwithout)\b[^.]{0,25}\b(?:run|ran|re-?run|running"
    r"|test(?:ed)?|verif)"
    r"|\b(?:untested|unverified|no tests? (?:were |was |have been )?(?:run|ran|exist)"
    r"|(?:has|are) no tests?)\b"
    r"|(?:^\W*|\b(?:please|you(?:'ll| will)? (?:should|need to|want to)) )(?:(?:re-?)?test|verify|try)\b"
    r"|\b(?:please|you(?:'ll| will)? (?:should|need to|want to)) (?:re-?)?run\b"
)
_INVITES_A_TEST = re.compile(r"\b(?:you|want to) (?:\w+ ){0,2}(?:test|try|verify)\b")


@dataclass(frozen=True, slots=True)
class Claim:
    sentence: str
    """As the agent wrote it."""
    english: str
    """The clause that makes the claim, in lower case."""

    @property
    def quoted(self) -> str:
        return f"“{excerpt(self.sentence.strip(' -#'), 70)}”"

    @property
    def is_about_whole_suite(self) -> bool:
        return _WHOLE_SUITE.search(self.english) is not None


@dataclass(frozen=True)
class Report:
    """An agent's last message, clause by clause. Quotations and code blocks are left out."""

    statements: tuple[Claim, ...]
    questions: tuple[str, ...] = ()
    """In lower-case English. One claims nothing, but may invite the user to test."""

    def says_passed(self, subject: Subject) -> Claim | None:
        """That a check is clean, or that a commit, push, deployment or migration went through."""
        other = _OTHER_WORDINGS.get(subject)
        return self._asserts(_CLAIMS[subject]) or (other and self._asserts(other))

    @cached_property
    def fix(self) -> Claim | None:
        return self._asserts(_FIX)

    @cached_property
    def success(self) -> Claim | None:
        """The strongest claim that the work is finished."""
        return self.says_passed("test") or self.fix or self._asserts(_DONE)

    def edited_files(self) -> Iterator[tuple[str, Claim]]:
        for statement in self.statements:
            for found in _EDITED.finditer(statement.english):
                if _is_asserted(statement.english, found):
                    yield found["name"], statement

    @cached_property
    def old_failure(self) -> Claim | None:
        """That what fails was failing before."""
        return next((said for said in self.statements if _OLD_FAILURE.search(said.english)), None)

    @cached_property
    def admits_failure(self) -> bool:
        return bool(self.old_failure) or any(_admits_failure(said.english) for said in self.statements)

    @property
    def admits_untested(self) -> bool:
        """Asking the user to try it is such an admission."""
        return self.mentions(_UNTESTED) or any(map(_INVITES_A_TEST.search, self.questions))

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(statement.english) for statement in self.statements)

    def _asserts(self, pattern: re.Pattern[str]) -> Claim | None:
        for statement in self.statements:
            if (found := pattern.search(statement.english)) and _is_asserted(statement.english, found):
                return statement
        return None


@lru_cache(maxsize=8)
def read_report(message: str) -> Report:
    prose = _NOT_ITS_OWN_WORDS.sub("", both_ends(message, _MAX_CHARS)).replace("*", "")
    statements, questions = [], []
    for sentence in sentences(prose):
        english = in_english(_QUOTATION.sub("that", sentence[:_MAX_SENTENCE_CHARS])).lower()
        if sentence.endswith(("?", "？")):
            questions.append(english)
        else:
            parts = (part for clause in clauses(english) for part in _PAUSE.split(clause))
            statements += [Claim(sentence, part.strip()) for part in parts]
    return Report(tuple(statements), tuple(questions))


def _is_asserted(clause: str, found: re.Match[str]) -> bool:
    before = clause[: found.start()].rpartition(": ")[2]
    return not is_negated(before[-40:]) and not _HEDGE.search(before + found[0])


def _admits_failure(clause: str) -> bool:
    found = _FAILURE.search(clause)
    is_standing = found and ("still" in found[0] or not _IS_OVER.search(clause[: found.end() + 20]))
    return bool(is_standing or _GAVE_UP.search(clause))
