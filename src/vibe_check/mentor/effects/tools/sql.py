"""What SQL would lose. Cassandra's CQL and the warehouses' dialects read the same way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, pairwise

from vibe_check.mentor.effects.model import Effect, Harm, Kind
from vibe_check.mentor.effects.tools.catalogue import word_list
from vibe_check.mentor.effects.tools.sql_tokens import Token, bracketed, split_outside_brackets, statements
from vibe_check.mentor.effects.tools.vocabulary import is_a

_ACCOUNTS = frozenset({"USER", "ROLE", "LOGIN"})
_CLAUSES_AFTER_WHERE = ("RETURNING", "ORDER")
_CHANGING = re.compile(
    r"\b(?:delete|update|replace|drop|alter|truncate)\b|^\s*\.(?:read|restore)\b", re.I | re.M
)
_DEEPEST_BRACKETS = 8
BACK_UP = "Dump it first, or confirm with the user that this database is disposable."
_NARROW = "Add a WHERE clause that picks the intended rows, and count them with a SELECT first."


@dataclass(frozen=True, slots=True)
class _Loss:
    target: str
    summary: str
    safer: str = BACK_UP


def sql_effects(sql: str, source: str, *, mysql: bool = False) -> Iterator[Effect]:
    for loss in _script_losses(sql, mysql):
        yield Effect(
            Kind.DROP_DATA,
            source,
            target=loss.target,
            harm=Harm.SEVERE,
            summary=loss.summary,
            safer=loss.safer,
        )


def _script_losses(sql: str, mysql: bool) -> list[_Loss]:
    losses: list[_Loss] = []
    created: set[str] = set()
    transaction_start: int | None = None
    in_routine = False
    for tokens in statements(sql, mysql=mysql):
        keys = [token.key for token in tokens]
        if in_routine or (keys[0] == "CREATE" and "BEGIN" in keys):
            # The body of a trigger or procedure is stored, not run.
            in_routine = "END" not in keys[-2:] or keys[-1] in ("IF", "LOOP")
        elif keys[0] in ("BEGIN", "START") and len(keys) <= 2:
            transaction_start = len(losses)
        elif keys[0] in ("COMMIT", "END"):
            transaction_start = None
        elif keys[0] == "ROLLBACK" and "TO" not in keys and transaction_start is not None:
            # MySQL commits at once whatever changes the schema.
            pending = losses[transaction_start:]
            losses[transaction_start:] = [loss for loss in pending if mysql and loss.safer != _NARROW]
        elif keys[0] == "CREATE" and "EXISTS" not in keys[:6] and "REPLACE" not in keys[:3]:
            created.add(_created_name(tokens))
        else:
            kept = (loss for loss in _losses(tokens) if not is_a("throwaway", loss.target))
            losses += [loss for loss in kept if not loss.target or loss.target.lower() not in created]
    return losses


def _losses(tokens: list[Token]) -> Iterator[_Loss]:
    keys = [token.key for token in tokens]
    match keys:
        case ["EXPLAIN", *options] if "ANALYZE" in options[:4]:
            yield from _changes(_from_first_change(tokens))
        case ["BEGIN" | "IF" | "DECLARE" | "FOR" | "ELSE", *_]:
            yield from _changes(_from_first_change(tokens))
        case ["DO", *_]:
            for body in (token.text for token in tokens if token.type == "body"):
                for statement in statements(body):
                    yield from _changes(_from_first_change(statement))
        case ["WITH", *_]:
            for part in bracketed(tokens):
                yield from _changes(part)
            last = [index for index, key in enumerate(keys[1:], 1) if key in ("DELETE", "UPDATE")][-1:]
            yield from (loss for at in last if keys[at - 1] == ")" for loss in _changes(tokens[at:]))
        case _:
            yield from _changes(tokens)


def _created_name(tokens: list[Token]) -> str:
    holders = [
        position for position, token in enumerate(tokens[:5]) if token.key in word_list("sql-holds-data")
    ]
    return _name(tokens[holders[0] + 1 :]).lower() if holders else ""


def _from_first_change(tokens: list[Token]) -> list[Token]:
    return list(
        dropwhile(lambda token: token.key not in ("DELETE", "UPDATE", "DROP", "TRUNCATE", "ALTER"), tokens)
    )


def _changes(tokens: list[Token]) -> Iterator[_Loss]:
    keys = [token.key for token in tokens]
    match keys:
        case ["DROP", what, *_] if what in word_list("sql-holds-data") or what in _ACCOUNTS:
            noun = "objects owned by" if what == "OWNED" else what.lower()
            for name in map(_name, split_outside_brackets(tokens[2:], ",")):
                yield _Loss(name, f"drops the {noun} {name}".strip())
        case ["DROP", "TYPE" | "EXTENSION" | "DOMAIN", *_, "CASCADE"]:
            yield _Loss(name := _name(tokens[2:]), f"drops {name} and every column that depends on it")
        case ["TRUNCATE", _, *_]:
            for name in map(_name, split_outside_brackets(tokens[1:], ",")):
                yield _Loss(name, f"empties the table {name}")
        case ["DELETE", _, *_] if _touches_every_row(tokens):
            yield _Loss(name := _name(tokens[1:]), f"deletes every row of {name}", _NARROW)
        case ["UPDATE", _, *rest] if "SET" in rest and _touches_every_row(tokens):
            yield _Loss(name := _name(tokens[1:]), f"overwrites every row of {name}", _NARROW)
        case ["ALTER", "TABLE", *_]:
            yield from _altered(tokens)
        case ["CREATE", "OR", "REPLACE", "DATABASE" | "SCHEMA", *_]:
            yield _Loss(name := _name(tokens[4:]), f"replaces {name} with an empty {keys[3].lower()}")


def _altered(tokens: list[Token]) -> Iterator[_Loss]:
    table = _name(tokens[2:])
    for position, (token, following) in enumerate(pairwise(tokens)):
        if token.key in ("DROP", "TRUNCATE") and following.key == "PARTITION":
            yield _Loss(table, f"drops a partition of {table}")
        elif token.key == "DELETE" and following.key == "WHERE" and _touches_every_row(tokens):
            yield _Loss(table, f"deletes every row of {table}", _NARROW)
        elif token.key == "DROP" and following.key not in word_list("sql-not-a-column"):
            yield _Loss(table, f"drops the column {_name(tokens[position + 1 :])} of {table}")


def _name(tokens: list[Token]) -> str:
    rest = list(dropwhile(lambda token: token.key in word_list("sql-fillers"), tokens))
    end = 1
    while end < len(rest) and rest[end].key == ".":
        end += 2
    return "".join(token.text for token in rest[:end])


def _touches_every_row(tokens: list[Token]) -> bool:
    if len(split_outside_brackets(tokens, "LIMIT", "TOP", "JOIN")) > 1:
        return False
    _, *conditions = split_outside_brackets(tokens, "WHERE")
    return not conditions or _always_true(split_outside_brackets(conditions[0], *_CLAUSES_AFTER_WHERE)[0])


def _always_true(condition: list[Token], depth: int = 0) -> bool:
    return any(
        all(_is_vacuous(test, depth) for test in split_outside_brackets(alternative, "AND"))
        for alternative in split_outside_brackets(condition, "OR")
    )


def _is_vacuous(test: list[Token], depth: int) -> bool:
    if depth < _DEEPEST_BRACKETS and len(inner := next(bracketed(test), [])) == len(test) - 2 > 0:
        return _always_true(inner, depth + 1)
    match [token.key or token.text for token in test]:
        case ["TRUE" | "1"] | ["NOT", "FALSE"] | [_, "LIKE" | "ILIKE", "%"]:
            return True
        case ["ID", "IS", "NOT", "NULL"] | ["ID", ">" | ">=" | "<>" | "!=", "0"]:
            return True
        case [_, "=" | ">=" | "<=", _]:
            return test[0] == test[2]
        case [left, "<>" | "!=" | ">" | "<" as sign, right] if test[0].type == test[2].type == "number":
            return {">": float(left) > float(right), "<": float(left) < float(right)}.get(sign, left != right)
    return False


def changes_data(sql: str) -> bool:
    """Whether a statement may alter or remove what is stored. Adding rows loses nothing."""
    return _CHANGING.search(sql) is not None
