"""VIBE_CHECK_ALLOWED_MODELS: which models a caller may choose, and so spend the operator's keys on."""

from fnmatch import fnmatchcase

from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.models.catalogue import PROVIDERS
from vibe_check.models.choice import choose
from vibe_check.settings import Settings

_VARIABLE = "VIBE_CHECK_ALLOWED_MODELS"


class ModelList:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        listed = settings.trusted(_VARIABLE)
        self._is_restricted = listed is not None
        entries = [] if listed in (None, "none") else str(listed).split(",")
        self._patterns = [_pattern(entry.strip()) for entry in entries if entry.strip()]

    def require(self, provider: str | None, model: str | None) -> None:
        """The operator's own default needs no entry."""
        if not (self._is_restricted and (provider or model)):
            return
        target, default = choose(self._settings, provider, model).target, choose(self._settings).target
        name = f"{target.provider.name}/{target.model}" if target else f"{provider or ''}/{model or ''}"
        is_default = default is not None and name == f"{default.provider.name}/{default.model}"
        if not (is_default or any(fnmatchcase(name, pattern) for pattern in self._patterns)):
            others = f", or choose from {', '.join(self._patterns)}" if self._patterns else ""
            refused = excerpt(name.strip("/"), 100)
            raise InputError(f"modelOverride: this server does not allow {refused}. Leave it out{others}.")


def _pattern(entry: str) -> str:
    provider, _, model = entry.partition("/")
    if provider.lower() not in PROVIDERS or not model:
        raise InputError(
            f"{_VARIABLE} holds {excerpt(entry, 60)!r}; use `none`, or a comma list of PROVIDER/MODEL and "
            f"PROVIDER/*. The providers are {', '.join(PROVIDERS)}."
        )
    return f"{provider.lower()}/{model}"
