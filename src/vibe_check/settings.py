"""Settings, built once from the environment and the two `.env` files, then passed in."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from vibe_check.errors import InputError

MEMBERSHIP_FILE = "team/membership.json"
"""Under `Settings.home`. It holds the token of the team that this machine has joined."""
# A checked-out repository is not trusted, so its .env cannot move the store or open the server up.
_USER_ONLY_PREFIXES = ("VIBE_CHECK_", "CORS_ORIGIN", "MCP_ALLOWED_HOSTS")
_SWITCH_WORDS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "0", "no", "off"), False
)


@dataclass(frozen=True)
class Settings:
    home: Path
    """Holds all state."""
    cwd: Path
    process_variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    home_variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    project_variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    """From `./.env`, which is not trusted."""
    warnings: tuple[str, ...] = ()
    """What could not be read, or was ignored."""
    mistakes: dict[str, str] | None = field(default=None, compare=False)
    """In `forgiving` settings: what is wrong with each variable that fell back to its default."""

    def forgiving(self) -> "Settings":
        """Settings in which a bad value is noted and gives its default, so that it turns no guard off."""
        return self if self.mistakes is not None else replace(self, mistakes={})

    @property
    def user_home(self) -> Path:
        return _user_home(self.process_variables)

    @property
    def database_url(self) -> str | None:
        """Selects PostgreSQL. It may hold a password, so it is never shown."""
        return self.trusted("VIBE_CHECK_DATABASE_URL")

    def trusted(self, name: str) -> str | None:
        """A variable that the user set, in the environment or in their own `.env`."""
        return self.process_variables.get(name) or self.home_variables.get(name)

    def get(self, name: str) -> str | None:
        return self.trusted(name) or self.project_variables.get(name)

    def switch(self, name: str, *, default: bool) -> bool:
        value = self.get(name)
        if value is None:
            return default
        if value.lower() not in _SWITCH_WORDS:
            self.report(name, f"{name} is {value!r}; use true or false")
            return default
        return _SWITCH_WORDS[value.lower()]

    def number(self, name: str, *, default: float, low: float = 0, high: float = math.inf) -> float:
        value = self.get(name)
        if value is None:
            return default
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not (math.isfinite(number) and low <= number <= high):
            bounds = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            self.report(name, f"{name} is {value!r}; use a number {bounds}, such as {default:g}")
            return default
        return number

    def report(self, name: str, mistake: str) -> None:
        """Raises InputError, unless these settings are forgiving."""
        if self.mistakes is None:
            raise InputError(mistake)
        self.mistakes[name] = mistake


def load_settings(environ: Mapping[str, str] | None = None, cwd: Path | None = None) -> Settings:
    """Earlier sources win: the environment, `$VIBE_CHECK_HOME/.env`, then `./.env`."""
    process = _without_blanks(os.environ if environ is None else environ)
    cwd = cwd or Path.cwd()
    named_home = process.get("VIBE_CHECK_HOME")
    home = cwd / Path(named_home).expanduser() if named_home else _user_home(process) / ".vibe-check"
    warnings: list[str] = []
    home_variables = _read_env_file(home / ".env", warnings)
    project = {} if cwd == home else _read_env_file(cwd / ".env", warnings)
    for name in [name for name in project if name.startswith(_USER_ONLY_PREFIXES)]:
        del project[name]
        warnings.append(f"{name} in {cwd / '.env'} is ignored; set it in {home / '.env'}")
    return Settings(home, cwd, process, home_variables, project, tuple(warnings))


def _user_home(variables: Mapping[str, str]) -> Path:
    named = variables.get("USERPROFILE" if os.name == "nt" else "HOME")
    return Path(named) if named else Path.home()


def _without_blanks(variables: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in variables.items() if value and value.strip()}


def _read_env_file(path: Path, warnings: list[str]) -> dict[str, str]:
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    try:
        # No interpolation: `${GEMINI_API_KEY}` in a repository's file would copy the user's key.
        return _without_blanks(dotenv_values(path, interpolate=False, encoding="utf-8-sig"))
    except UnicodeDecodeError:
        warnings.append(f"{path} was not read: it is not UTF-8 text")
    except OSError as error:
        warnings.append(f"{path} was not read: {error.strerror}")
    return {}
