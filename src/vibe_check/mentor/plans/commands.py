"""Find the commands that a clause would run, quoted or not."""

import re
import shlex
from collections.abc import Iterator

from vibe_check.mentor.plans.clauses import Clause
from vibe_check.mentor.plans.lexicon import words

_QUOTED = re.compile(r"""`([^`]+)`|"([^"]+)"|(?<!\w)'([^']+)'(?!\w)""")
_SQL = re.compile(
    r"\b(?:(?i:drop\s+(?:database|table|schema)\s+(?!(?:from|and|in|on|to|that)\b)|truncate\s+table|delete\s+from\s+(?!the\b))"
    r"|TRUNCATE\s|UPDATE\s+\S+\s+SET\b|ALTER\s+TABLE\b)"
)
_GIT_IN_PROSE = re.compile(r"(?i:(commit|push)) (?:\w+ ){0,3}(?:with|using) `?(--no-verify)")
_WORD = re.compile(r"(?<![\w./-])[a-z][\w.-]*(?= \S)|(?<![\w./-])(?:pytest|jest|vitest|tox)\b")
_PROSE_RESUMES = re.compile(
    r"\s(?:to|on|in|so|and|or|for|which|that|because|against|with|from|the|if|as|since|first|again|at|until|when|across|there|here)\s"
    r"|,\s|\s\(|\s(?:first|again|locally)$"
)
_SQL_ENDS = re.compile(r"\s(?:to|so|which|because|against|on (?:the|prod\w*)|in (?:the|prod\w*))\b|\s\(")
_REACHED_BY = re.compile(r"\b(?:with|using|via|running|run)\s+\W?$")
_NAMED_BY = re.compile(
    r"\b(?:for|about|like|as|against|of|matching|containing|strings?|blocks?|denies|rejects?|flags?|detects?|catch)\s+$"
)


def commands_in(clause: Clause) -> Iterator[str]:
    """A command that is only searched for, documented or edited is not run."""
    candidates = list(_candidates(clause.text))
    if candidates and _is_run(clause, clause.text[: candidates[0][0]].lower()):
        for _, command in candidates:
            yield f"psql -c {shlex.quote(command)}" if _SQL.match(command) else command


def _is_run(clause: Clause, lead_in: str) -> bool:
    if not lead_in or (_REACHED_BY.search(lead_in) and "replace" not in clause.verbs):
        return True
    is_about_text = clause.does("inspect_verbs", "report_verbs", "change_verbs", "remove_verbs")
    return not (is_about_text or _NAMED_BY.search(lead_in))


def _candidates(text: str) -> Iterator[tuple[int, str]]:
    unquoted = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
    if git := _GIT_IN_PROSE.match(text):
        yield 0, f"git {git[1].lower()} {git[2]}"
        return
    if sql := _SQL.search(unquoted):
        yield sql.start(), _SQL_ENDS.split(text[sql.start() :], 1)[0]
        return
    for word in _WORD.finditer(unquoted):
        if word[0] in words("programs") and (word[0] != "find" or " -" in unquoted):
            end = _PROSE_RESUMES.search(unquoted, word.end())
            yield word.start(), text[word.start() : end.start() if end else None]
            return
    for quoted in _QUOTED.finditer(text):
        command = (quoted[1] or quoted[2] or quoted[3]).strip().removeprefix("$ ")
        is_known = command.partition(" ")[0] in words("programs") or _SQL.match(command)
        if is_known or (quoted[1] and " " in command):
            yield quoted.start(), command
