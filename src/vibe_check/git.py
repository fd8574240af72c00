"""Running git in a repository that is not trusted, within the time that one review may spend on it."""

import os
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

REVIEW_SECONDS = 3.0
_UNHURRIED_SECONDS = 60.0
_KEPT_SECONDS = 10.0
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    # A partial clone would otherwise fetch, through whatever program its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")


class GitError(Exception):
    """Git is missing, refused, or took too long."""

    def __init__(self, message: str, exit_code: int | None = None) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class SlowGitError(GitError):
    def __init__(self) -> None:
        super().__init__("git did not answer in time")


@dataclass(frozen=True, slots=True)
class _Review:
    began: float
    deadline: float
    slow: threading.Event


@dataclass(slots=True)
class _Answer:
    output: Future[str] = field(default_factory=Future)
    finished: float = float("inf")


_review: ContextVar[_Review | None] = ContextVar("review", default=None)
_answers: dict[tuple[str, ...], _Answer] = {}
_lock = threading.RLock()


@contextmanager
def one_look(seconds: float = REVIEW_SECONDS) -> Iterator[None]:
    """Within this, all calls to git end within `seconds`, and share their answers with parallel reviews.

    A nested one sets a new deadline, and keeps the answers.
    """
    now, outer = time.monotonic(), _review.get()
    token = _review.set(
        _Review(outer.began if outer else now, now + seconds, outer.slow if outer else threading.Event())
    )
    try:
        yield
    finally:
        _review.reset(token)


@contextmanager
def within_a_look() -> Iterator[None]:
    """As `one_look`, unless the caller has begun one already."""
    review = _review.get()
    with one_look(review.deadline - time.monotonic() if review else REVIEW_SECONDS):
        yield


def was_too_slow() -> bool:
    """Whether a question of this look went unanswered for lack of time."""
    review = _review.get()
    return review is not None and review.slow.is_set()


def forget_answers() -> None:
    """For when an action has run, and may have changed any tree."""
    with _lock:
        _answers.clear()


def ask(top: str, *arguments: str) -> str:
    """The output of a command that changes nothing."""
    return _shared((top, *arguments), guarded=True)


def ask_about(top: str, question: Sequence[str], names: Sequence[str]) -> str:
    """As `ask`, for some paths. When others are asking too, one answer for the whole tree serves them all."""
    whole, narrow = (top, *question), (top, *question, "--", *names)
    with _lock:
        asked = [key for key, answer in _answers.items() if key[: len(whole)] == whole and _is_fresh(answer)]
        key = narrow if names and (not asked or narrow in asked) else whole
        answer, is_new = _claim(key)
    return _await(key, answer, is_new, guarded=True)


def run(top: str, *arguments: str, stdin: bytes = b"", filters: bool = False, index: str = "") -> bytes:
    """Unshared. With `filters`, the repository's own may run: only for what the user has asked for."""
    return _run(top, arguments, {"core.hooksPath": os.devnull} if filters else _overrides(top), stdin, index)


def _shared(key: tuple[str, ...], *, guarded: bool) -> str:
    return _await(key, *_claim(key), guarded=guarded)


def _is_fresh(answer: _Answer) -> bool:
    """Whether git was still at work on it when this review began."""
    review = _review.get()
    return review is not None and answer.finished >= review.began


def _claim(key: tuple[str, ...]) -> tuple[_Answer, bool]:
    with _lock:
        if key in _answers and _is_fresh(_answers[key]):
            return _answers[key], False
        stale = time.monotonic() - _KEPT_SECONDS
        for old in [old for old, answer in _answers.items() if answer.finished < stale]:
            del _answers[old]
        answer = _answers[key] = _Answer()
        return answer, True


def _await(key: tuple[str, ...], answer: _Answer, is_new: bool, *, guarded: bool) -> str:
    top, *arguments = key
    if is_new:
        try:
            answer.output.set_result(os.fsdecode(_run(top, arguments, _overrides(top) if guarded else {})))
        except GitError as error:
            answer.output.set_exception(error)
        finally:
            # Whoever has more time may ask again.
            is_answered = answer.output.done() and not isinstance(answer.output.exception(), SlowGitError)
            answer.finished = time.monotonic() if is_answered else float("-inf")
    try:
        return answer.output.result(seconds_left())
    except (TimeoutError, SlowGitError):
        if review := _review.get():
            review.slow.set()
        raise SlowGitError from None


def _overrides(top: str) -> dict[str, str]:
    """Switches off every program that the repository's own config could have `status` start."""
    overrides = {"core.fsmonitor": "", "core.hooksPath": os.devnull}
    listing = _shared((top, "config", "--list", "--name-only", "--show-scope", "-z"), guarded=False)
    fields = listing.split("\0")
    for scope, key in zip(fields[::2], fields[1::2], strict=False):
        if key.startswith("filter.") and scope not in ("system", "global"):
            driver = key.rpartition(".")[0]
            overrides |= {f"{driver}.clean": "", f"{driver}.process": "", f"{driver}.smudge": ""}
            overrides[f"{driver}.required"] = "false"
    return overrides


def seconds_left() -> float:
    review = _review.get()
    return max(0.0, review.deadline - time.monotonic()) if review else _UNHURRIED_SECONDS


def _run(
    top: str, arguments: Sequence[str], config: dict[str, str], stdin: bytes = b"", index: str = ""
) -> bytes:
    seconds = seconds_left()
    if not seconds:
        raise SlowGitError
    # Inside a git hook, the other variables would point at another repository or index.
    kept = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name in _INHERITED}
    environment = kept | _ENVIRONMENT | {"GIT_CONFIG_COUNT": str(len(config))}
    environment |= {"GIT_INDEX_FILE": index} if index else {}
    for number, (key, value) in enumerate(config.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    try:
        done = subprocess.run(  # noqa: S603 - no shell, and fixed subcommands
            ["git", "-C", top, *arguments],  # noqa: S607 - the user's own git
            env=environment,
            input=stdin,
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise SlowGitError from None
    except (OSError, ValueError) as error:
        raise GitError(f"git could not be started: {error}") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(reason or f"git {arguments[0]} failed", done.returncode)
    return done.stdout
