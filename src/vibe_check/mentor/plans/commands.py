"""Find the commands that a clause would run, quoted or not."""

import re
import shlex
from collections.abc import Iterator

from vibe_check.mentor.plans.clauses import QUOTED, Clause, hide_quoted
from vibe_check.mentor.plans.lexicon import pattern, words

_SQL = re.compile(
    r"\b(?:(?i:drop\s+(?:database|table|schema)\s+(?!(?:from|and|in|on|to|that)\b)|truncate\s+table)"
    r"|DELETE\s+FROM\s|TRUNCATE\s|UPDATE\s+\S+\s+SET\b|ALTER\s+TABLE\b)"
)
_GIT_IN_PROSE = re.compile(r"(?i:(commit|push)) (?:\w+ ){0,3}(?:with|using) `?(--no-verify)")
_WORD = re.compile(r"(?<![\w./-])[a-z][\w.-]*(?= \S)|(?<![\w./-])(?:pytest|jest|vitest|tox)\b")
_PROSE_RESUMES = re.compile(rf"\s{pattern('connective').pattern}|\s(?:the|first|again|locally)\b|,\s|\s\(")
_SQL_ENDS = re.compile(r"\s(?:to|so|which|because|against|on (?:the|prod\w*)|in (?:the|prod\w*))\b|\s\(")
_REACHED_BY = re.compile(r"\b(?:with|using|via|running|run|executing)(?: an?)?:?\s+\W?$")
# What may follow a command that is an order by itself. "`git reset` while idle" is a subject.
_AFTER_ORDER = re.compile(r"[_\W]*(?:$|(?:to|so|and|on|in|against|from|first|again|for|because|since)\b)")


def commands_in(clause: Clause) -> Iterator[str]:
    """A command that is only searched for, documented or described is not run."""
    candidates = [] if clause.is_description else list(_candidates(clause.text))
    if candidates and _is_run(clause, *candidates[0][:2]):
        for _, _, command in candidates:
            yield as_shell(command)


def as_shell(command: str) -> str:
    """SQL is read as if it were given to a database's client."""
    return f"psql -c {shlex.quote(command)}" if _SQL.match(command.lstrip().upper()) else command


def _is_run(clause: Clause, start: int, end: int) -> bool:
    lead_in = clause.lowered[:start]
    if len(lead_in) <= len(clause.lowered) - len(clause.object) and not clause.verbs:
        return _AFTER_ORDER.match(hide_quoted(clause.text), end) is not None
    if not clause.verbs or not lead_in.strip():
        return bool(clause.verbs)
    if _REACHED_BY.search(lead_in):
        return not (clause.does("build_verbs", "report_verbs") or "replace" in clause.verbs)
    is_its_object = len(lead_in) <= len(clause.lowered) - len(clause.object) + len("a quick ")
    return clause.does("run_verbs") or (is_its_object and not {"do", "use", "try"}.isdisjoint(clause.verbs))


def _candidates(text: str) -> Iterator[tuple[int, int, str]]:
    """Each with its start and its end."""
    unquoted = QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
    if git := _GIT_IN_PROSE.match(text):
        yield 0, git.end(), f"git {git[1].lower()} {git[2]}"
        return
    if sql := _SQL.search(unquoted):
        statement = _SQL_ENDS.split(text[sql.start() :], 1)[0]
        yield sql.start(), sql.start() + len(statement), statement
        return
    for word in _WORD.finditer(unquoted):
        if word[0] in words("programs") and (word[0] != "find" or " -" in unquoted):
            prose = _PROSE_RESUMES.search(unquoted, word.end())
            end = prose.start() if prose else len(text)
            yield word.start(), end, text[word.start() : end]
            return
    for quoted in QUOTED.finditer(text):
        command = quoted[0][1:-1].strip().removeprefix("$ ")
        is_known = command.partition(" ")[0] in words("programs") or _SQL.match(command.upper())
        if is_known or (quoted[0][0] == "`" and " " in command):
            yield quoted.start(), quoted.end(), command
