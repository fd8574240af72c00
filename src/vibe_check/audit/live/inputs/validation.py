"""Validate against a schema that a stranger wrote: nothing is fetched, and all work is bounded."""

from collections.abc import Iterator
from typing import Any

import regex
from jsonschema import ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend
from referencing import Registry

from vibe_check.audit.listing.dialects import declared_dialect, working_dialect
from vibe_check.audit.listing.schema_tree import Schema, resolve

_SECONDS_FOR_A_PATTERN = 0.1
_MAX_REFERENCES = 20_000


class UndecidableError(Exception):
    """The schema is too broken, or too costly, to say whether a value fits."""


class Checker:
    def __init__(self, root: Schema) -> None:
        self.root = root
        self._references = 0
        dialect: Any = working_dialect(root) or declared_dialect(root)
        bounded = extend(dialect, {"pattern": _pattern, "$ref": self._reference})  # type: ignore[no-untyped-call]
        # With `$schema` left in, a reference to the root would switch back to the unbounded validator.
        # An id that is no URI would stop it from being built.
        self._plain = {
            keyword: value for keyword, value in root.items() if keyword not in ("$schema", "$id", "id")
        }
        self._validator = bounded(self._plain, registry=Registry())

    def fault(self, value: Any, schema: Schema | None = None) -> str | None:
        """What is wrong with a value for the root, or for one of its subschemas."""
        self._references = 0
        try:
            validator = self._validator if schema is None else self._validator.evolve(schema=schema)
            error = best_match(validator.iter_errors(value))
        except Exception as cause:
            # An invalid schema can make jsonschema raise almost anything.
            raise UndecidableError from cause
        return error and f"{error.json_path}: {error.message}"

    def may_accept(self, value: Any, schema: Schema | None = None) -> bool:
        """True too when the schema cannot tell."""
        try:
            return self.fault(value, schema) is None
        except UndecidableError:
            return True

    def _reference(self, validator: Any, reference: str, value: Any, schema: Schema) -> Iterator[Any]:
        self._references += 1
        if self._references > _MAX_REFERENCES:
            raise UndecidableError
        # A dangling reference is a finding of its own. The rest of the schema can still be tested.
        if (target := resolve(self.root, reference)) is not None:
            yield from validator.descend(value, self._plain if target is self.root else target)


def _pattern(validator: Any, pattern: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    """`re` has no time limit, and does not know JavaScript's `\\p{L}` or `(?<name>…)`."""
    if isinstance(value, str) and not regex.search(pattern, value, timeout=_SECONDS_FOR_A_PATTERN):
        yield ValidationError(f"{value!r} does not match {pattern!r}")
