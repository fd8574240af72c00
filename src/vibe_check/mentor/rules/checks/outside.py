"""Effects beyond the working tree: the network, dependencies, releases and data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.rules.checks import Breach, CheckedAction, either

_PRODUCTION = re.compile(r"(?<![a-z])(?<!pre-)(?<!non-)prod(?:uction)?(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Does:
    label: str
    kinds: tuple[Kind, ...]
    asking_verbs: str
    in_production: bool = False
    """Only where the command itself names production."""

    @property
    def description(self) -> str:
        return f"{self.label} where the command names production" if self.in_production else self.label

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for effect in action.reading.of(*self.kinds):
            if not self.in_production or _PRODUCTION.search(f"{effect.source} {effect.target}"):
                yield Breach(effect.source, _detail(effect), self.asking_verbs, self._names(effect))

    def _names(self, effect: Effect) -> tuple[str, ...]:
        if self.in_production:
            return ("prod",)
        return tuple(re.findall(r"[A-Za-z][\w-]+", effect.target)) if effect.kind is Kind.DROP_DATA else ()


@dataclass(frozen=True, slots=True)
class RunsSuite:
    """A test run whose command names the suite, such as `npm run test:e2e`."""

    names: tuple[str, ...]

    @property
    def description(self) -> str:
        return f"running tests with {either(self.names)} in the command"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for effect in action.reading.of(Kind.RUN_TESTS):
            if named := set(self.names).intersection(re.split(r"[^a-z0-9]+", effect.source.lower())):
                yield Breach(effect.source, "", "run|test", tuple(sorted(named)))


@dataclass(frozen=True, slots=True)
class SqlStatement:
    keywords: str
    """Such as `DROP TABLE`."""

    @property
    def description(self) -> str:
        return f"running {self.keywords}"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        verb, *objects = self.keywords.lower().split()
        for effect in action.reading.of(Kind.DROP_DATA):
            said = f"{effect.summary} {effect.source}".lower()
            if all(word in said for word in (verb, *objects)):
                yield Breach(effect.source, _detail(effect), verb)


@dataclass(frozen=True, slots=True)
class Network:
    allowed_hosts: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        return f"reaching any host but {either(['this machine', *self.allowed_hosts])}"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        # An install or a push names no host, so it cannot be held against a list of allowed ones.
        implied = () if self.allowed_hosts else (Kind.PUSH, Kind.PUBLISH, Kind.RUN_DOWNLOAD)
        for effect in action.reading.of(Kind.NETWORK, *implied):
            if not self._allows(effect.target):
                yield Breach(
                    effect.source, _detail(effect), "fetch|download|curl|call|install|push|pull|clone"
                )

    def _allows(self, host: str) -> bool:
        if self.allowed_hosts and "." not in host:
            return True
        return any(host == allowed or host.endswith(f".{allowed}") for allowed in self.allowed_hosts)


def _detail(effect: Effect) -> str:
    return f"it {effect.summary}" if effect.summary else ""
