"""Noun phrases that name commands."""

import shlex
from itertools import pairwise

from vibe_check.mentor.rules.checks.commands import CommandPattern
from vibe_check.mentor.rules.grammar.markup import is_span, reveal
from vibe_check.mentor.rules.grammar.phrases import is_plain, whole

PACKAGE_MANAGERS = (("npm", "yarn", "pnpm", "bun"), ("pip", "uv", "poetry", "pipenv", "pdm", "conda"))
# Names that can only mean a program, even after "use" and outside a code span.
_PROGRAMS = (
    "npm|npx|yarn|pnpm|pnpx|bun|bunx|pip3?|pipx|uvx?|poetry|pipenv|pdm|conda|git|gh|svn|sudo|rm"
    "|rmdir|mkdir|chmod"
    "|chown|dd|mkfs|curl|wget|ssh|scp|rsync|docker|docker-compose|podman|kubectl|helm|terraform|tofu"
    "|pulumi|aws"
    "|gcloud|az|brew|apt|apt-get|yum|dnf|cargo|mvn|gradle|grep|rg|fd|ag|sed|awk|pkill|killall"
    "|systemctl|psql|mysql"
    "|pytest|jest|vitest|mocha|tox|tsc|ts-node|tsx|eslint|prettier|ruff|flake8|pylint|isort|mypy"
    "|pyright|gofmt"
    "|rustfmt|vim|nano|xcodebuild|bazel|cmake|vercel|heroku|alembic|shutdown|reboot|pre-commit|golangci-lint"
)
# Also a language, a function or an everyday word: a program only after "run", or with arguments.
_ALSO_WORDS = (
    "make|go|just|node|deno|python3?|ruby|php|bash|sh|find|cat|ls|cd|cp|mv|kill|black|rails|rake"
    "|bundle|composer"
    "|dotnet|flutter|swift|mix|prisma|next|vite|expo|supabase|firebase|wrangler|biome|turbo|nx|task|echo"
)
_SUBCOMMANDS = (
    "add|apply|audit|build|check|checkout|cherry-pick|ci|clean|clippy|commit|compose|config|db|delete|deploy"
    "|destroy|dev|down|drop|exec|fetch|filter-branch|fix|fmt|format|gc|get|i|init|install|lint|merge|migrate"
    "|prune|publish|pull|push|rebase|release|remove|reset|restore|revert|rm|run|serve|start|stash|switch|sync"
    "|system|tag|test|typecheck|uninstall|up|update|upgrade|verify|vet|volume|watch|branch|pr|create"
    "|s3|namespace"
)
_FLAGS = (
    "--no-verify|--force|--force-with-lease|--amend|--hard|--no-gpg-sign|--legacy-peer-deps|--force-reset"
)
_FLAGS += (
    "|--break-system-packages|--accept-data-loss|--privileged|--insecure|--?auto-approve|--no-\\w[\\w-]+"
)
_SCRIPT = r"\.{0,2}/[\w./-]+|[\w./-]+\.(?:sh|bash|ps1|bat)|(?:scripts|bin|tools)/[\w./-]+"
_PLACEHOLDER = r"<.*|\[.*|\{.*|\.\.\.|…|\$.*"
_LAUNCHER = (
    r"(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm) exec|npx|bunx|uvx|python3? -m|bash|sh) "
    r"(?=[\w.])"
)


def read_commands(text: str, *, is_run: bool) -> list[CommandPattern]:
    """`is_run` says that the verb was "run" or the like, after which any code span is a command."""
    found = whole(r"(?:(?:the|a|an|any|plain|bare|raw|global|system) )?(?:command |script )?(.+?)"
                  r"(?P<noun> commands?| cli| script| flag| option)?", text)  # fmt: skip
    if found is None:
        return []
    name = found[1]
    if "/" in name and all(whole(_PROGRAMS, part) for part in reveal(name).split("/")):
        return [CommandPattern((part.lower(),)) for part in reveal(name).split("/")]
    words = _quoted_words(reveal(name)) if is_span(name) else _bare_words(name, is_run=is_run)
    if not words:
        return []
    is_called_so = is_run or (found["noun"] or "").startswith((" command", " script"))
    is_known = whole(f"{_PROGRAMS}|{_SCRIPT}|{_FLAGS}", words[0]) or (
        whole(_ALSO_WORDS, words[0]) and (len(words) > 1 or is_called_so)
    )
    is_unknown_program = (
        (is_called_so and is_span(name) and not whole(_SUBCOMMANDS, words[0]))
        or (is_run and whole(r"[\w./-]+\.(?:py|js|ts|rb)", words[0]))
        or (len(words) > 1 and words[-1].startswith("--"))
    ) and whole(r"[\w./][\w./-]*", words[0])
    return [CommandPattern(words)] if is_known or is_unknown_program else []


def read_required(text: str) -> list[CommandPattern]:
    """Commands that must run, cut to the words that name the job: options vary from run to run."""
    parts = (
        reveal(text).split("&&") if is_span(text) else [text.lower() if is_program(text) else reveal(text)]
    )
    required = []
    for part in parts:
        found = whole(rf"(?:\w+=\S+ )*(?:{_LAUNCHER})?(.+)", part.strip())
        words = _quoted_words(found[1]) if found else ()
        if not words or not (is_span(text) or read_commands(text, is_run=True)):
            return []
        if words[0] in ("cd", "source", "export"):
            continue
        if not whole(r"[\w./][\w./-]*", words[0]) or (whole(_SUBCOMMANDS, words[0]) or ":" in words[0]):
            return []
        # Set-up is done once, and a session keeps no record of mere looks.
        if whole(r"\S+ install|git (?:status|diff|log|show).*|(?:cat|ls|grep|rg|find) .*", " ".join(words)):
            return []
        required.append(CommandPattern(_job(words)))
    return required


def is_program(text: str) -> bool:
    return whole(f"{_PROGRAMS}|{_ALSO_WORDS}", reveal(text)) is not None


def _job(words: tuple[str, ...]) -> tuple[str, ...]:
    kept = [words[0]]
    for previous, word in pairwise(words):
        is_value = previous.startswith("-") and not whole(_SUBCOMMANDS, word)
        if word == "--":
            break
        if (
            not is_value
            and whole(r"\w[\w:-]*|[\w./-]+\.(?:py|sh|js)", word)
            and not whole("src|tests|lib", word)
        ):
            kept.append(word)
    # With nothing left but a launcher, as of `nix-shell --run 'just lint'`, the job is in the options.
    return words if len(kept) == 1 and any(" " in word for word in words) else tuple(kept)


def _quoted_words(command: str) -> tuple[str, ...]:
    if whole(r"(?s).*(?:[|;&(\n]|\s>|<<).*", command):
        return ()
    try:
        words = shlex.split(command.removeprefix("$ "))
    except ValueError:
        return ()
    end = next((at for at, word in enumerate(words) if not word or whole(_PLACEHOLDER, word)), len(words))
    return tuple(words[:end])


def _bare_words(text: str, *, is_run: bool) -> tuple[str, ...]:
    """Outside a code span, "git hooks" is no command: every word must be one that a command would have."""
    program, *args = text.split() or [""]
    for previous, word in zip([program, *args], args, strict=False):
        takes_task = previous.lower() in ("run", "make", "just") or (is_run and previous == program)
        is_task = takes_task and is_plain(word) and whole(r"(?!.*(?:[^s]s|ly)$)(?-i:[a-z])[\w:-]*", word)
        if not (
            is_task or whole(rf"{_SUBCOMMANDS}|-{{1,2}}\w[\w=-]*|[\w.~*-]*[./:][\w./:*-]*|\d+|origin|~", word)
        ):
            return ()
    if "`" in text or not program:
        return ()
    return (program if whole(_SCRIPT, program) or "." in program else program.lower(), *args)
