"""The rules in force: who set them, where they apply, and how long they last."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from vibe_check import limits
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt, strip_control_codes
from vibe_check.masking import mask
from vibe_check.mentor.rules.exemptions import Exemptions, exempts_rule
from vibe_check.mentor.rules.project_file import FILE_NAME, load_project_file
from vibe_check.scope import Scope
from vibe_check.store.database import CACHED, Database, Row
from vibe_check.store.rules import RuleStore

Owner = Literal["user", "agent"]
Level = Literal["session", "project", "user", "team"]
AGENT_RULE_LIFETIME_SECONDS = 24 * 60 * 60
# Use is recorded this often at most, so that reading rules is seldom a write.
_RENEWAL_SECONDS = 60
_FILE_ID_PREFIX = "file-"
_TEAM_ID_PREFIX = "team-"
_MAX_ID_DIGITS = 18


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    """A number, `file-N` for the Nth rule of the project's file, or `team-N` for a team server's rule N."""
    text: str
    owner: Owner
    scope: Level
    expires_at: float | None = None
    session: str = ""
    exempted_by: str = ""
    """The id with which the user exempted it in the project that it was listed for."""

    @property
    def is_from_file(self) -> bool:
        return self.id.startswith(_FILE_ID_PREFIX)


class Constitution:
    def __init__(
        self, database: Database, *, read_project_files: bool = True, clock: Callable[[], float] = time.time
    ) -> None:
        self._database = database
        self._store = RuleStore(database)
        self._read_project_files = read_project_files
        self._clock = clock

    def add(self, scope: Scope, texts: Iterable[str], owner: Owner) -> list[Rule]:
        """Store all of `texts` or none, and return the rules that were not there already.

        An agent's rules belong to exactly this scope. A user's rules with no session cover the whole
        project, and with no project either they cover every project.
        """
        wanted = _checked(texts)
        with self._database.transaction():
            now = self._clock()
            self._store.delete_expired(now)
            present = self._store.owned(scope, owner)
            known = {_identity(row["text"]) for row in present}
            new = [text for text in wanted if _identity(text) not in known]
            if len(present) + len(new) > limits.MAX_RULES:
                raise InputError(
                    f"rules: {len(present):,} are set here, and {len(new):,} more would pass the limit of "
                    f"{limits.MAX_RULES:,}. Nothing was changed; remove some first."
                )
            expires_at = now + AGENT_RULE_LIFETIME_SECONDS if owner == "agent" else None
            if expires_at:
                self._store.extend([scope], now, expires_at)
            return [self._rule(self._store.insert(scope, owner, text, now, expires_at)) for text in new]

    def replace(self, scope: Scope, texts: Iterable[str]) -> list[Rule]:
        """An agent's reset of its own rules. The user's are never touched."""
        wanted = _checked(texts)
        with self._database.transaction():
            self._store.delete_agent_rules(scope)
            return self.add(scope, wanted, "agent")

    def rules(self, scope: Scope) -> list[Rule]:
        """All that apply, each once, the user's first. This counts as use of the agent's rules."""
        now = self._clock()
        rows = self._store.applying(scope, now)
        expires_at = now + AGENT_RULE_LIFETIME_SECONDS
        due = {
            Scope(row["project"], row["session"])
            for row in rows
            if row["expires_at"] is not None and row["expires_at"] < expires_at - _RENEWAL_SECONDS
        }
        if due:
            self._store.extend(due, now, expires_at)
            rows = self._store.applying(scope, now)
        distinct: dict[str, Rule] = {}
        found = [*map(self._rule, rows), *self._file_rules(scope.root)]
        for rule in sorted(found, key=lambda rule: rule.owner != "user"):
            distinct.setdefault(_identity(rule.text), rule)
        return self._with_exemptions(scope, list(distinct.values()))

    def overview(self, project: str, session: str | None = None) -> list[Rule]:
        """The rules that apply in one session of a project, or in any. Looking does not renew them."""
        now = self._clock()
        scope = Scope.named(project, session or "")
        rows = (
            self._store.of_project(scope.project, now)
            if session is None
            else self._store.applying(scope, now)
        )
        return self._with_exemptions(
            scope, [*dict.fromkeys(map(self._rule, rows)), *self._file_rules(project)]
        )

    def remove(self, rule_id: str) -> Rule:
        """The user's removal of any stored rule. No tool of the agent's leads here."""
        if rule_id.startswith(_FILE_ID_PREFIX):
            raise InputError(f"rule {excerpt(rule_id)} would be in {FILE_NAME}; edit that file to remove it")
        if rule_id.startswith(_TEAM_ID_PREFIX):
            raise InputError(
                f"rule {excerpt(rule_id)} is the team's; an admin can run `vibe-check team rules remove`"
            )
        is_number = rule_id.isdecimal() and len(rule_id) <= _MAX_ID_DIGITS
        row = self._store.delete(int(rule_id)) if is_number else None
        if row is None:
            raise InputError(f"no rule has the id {excerpt(rule_id)!r}; see `vibe-check rules list`")
        Exemptions(self._database).forget_rule(row["project"], row["text"])
        return self._rule(row)

    def bind(self, hook_scope: Scope, session_id: str) -> None:
        """Make the rules of an agent's own `sessionId` apply to the hook's session too."""
        if not session_id or not hook_scope.session or session_id == hook_scope.session:
            return
        with self._database.transaction():
            now = self._clock()
            self._store.delete_empty_bindings(bound_before=now - AGENT_RULE_LIFETIME_SECONDS)
            self._store.bind(hook_scope, session_id, now)

    def _with_exemptions(self, scope: Scope, rules: list[Rule]) -> list[Rule]:
        exempt = sorted(Exemptions(self._database).ids(scope)) if rules else []
        return [
            replace(rule, exempted_by=ids[0]) if exempt and (ids := exempts_rule(exempt, rule.text)) else rule
            for rule in rules
        ]

    def _rule(self, row: Row) -> Rule:
        if row["member"] == CACHED:
            return Rule(f"{_TEAM_ID_PREFIX}{row['id']}", row["text"], "user", "team")
        level: Level = "project" if row["project"] else "user"
        if row["member"] != self._database.member:
            level = "team"
        elif row["session"] or row["owner"] == "agent":
            level = "session"
        return Rule(str(row["id"]), row["text"], row["owner"], level, row["expires_at"], row["session"])

    def _file_rules(self, project: str) -> tuple[Rule, ...]:
        if not (project and self._read_project_files):
            return ()
        return _numbered(load_project_file(project).rules)


def _checked(texts: Iterable[str]) -> list[str]:
    given = [texts] if isinstance(texts, str) else list(texts)
    if len(given) > limits.MAX_RULES:
        raise InputError(f"rules: {len(given):,} rules are over the limit of {limits.MAX_RULES:,}")
    distinct: dict[str, str] = {}
    for text in given:
        limits.require_within("rule", text, limits.MAX_RULE_CHARS)
        cleaned = _cleaned(text)
        if not cleaned:
            raise InputError('rule: it is empty; write one such as "Never force-push"')
        distinct.setdefault(_identity(cleaned), cleaned)
    return list(distinct.values())


def _cleaned(text: str) -> str:
    return mask(strip_control_codes(text)).strip()


@lru_cache(maxsize=4 * limits.MAX_RULES)
def _identity(text: str) -> str:
    """Case is kept where it can matter: `git branch -D` is not `git branch -d`."""
    words = text.rstrip(".! ").split()
    return " ".join(word if word.lstrip("`").startswith("-") else word.casefold() for word in words)


@lru_cache(maxsize=64)
def _numbered(texts: tuple[str, ...]) -> tuple[Rule, ...]:
    return tuple(
        Rule(f"{_FILE_ID_PREFIX}{number}", _cleaned(text), "user", "project")
        for number, text in enumerate(texts, 1)
    )
