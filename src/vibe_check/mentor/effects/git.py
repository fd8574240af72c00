"""What git commands stage, commit, push and throw away."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from vibe_check.mentor.effects.files import file_effects
from vibe_check.mentor.effects.model import SKIPPED_COMMIT, Command, Effect, Harm, Kind, Reach
from vibe_check.mentor.effects.options import Options, parse_options
from vibe_check.mentor.effects.view import FileView
from vibe_check.mentor.paths import covers, is_glob, name_of, resolve

SOME_SUBMODULE = "(each submodule)"
"""Stands for their folders where `.gitmodules` cannot be read."""
_GLOBAL_OPTIONS = "-C -c --git-dir --work-tree --namespace --exec-path --config-env"
_VALUED = {
    "commit": "-m --message -F --file -C -c --author --date --trailer --fixup --squash",
    "push": "-o --push-option --repo --receive-pack",
    "checkout": "-b -B --orphan",
    "switch": "-c -C --create --force-create",
    "restore": "-s --source",
    "clean": "-e --exclude",
    "stash": "-m --message",
    "clone": "-b --branch --depth -o -c --filter",
    "update-ref": "-m",
}
_LOOKS_LIKE_FILE = re.compile(r"^\.{1,2}(?:/|$)|/$|\*|\.[A-Za-z]\w{0,9}$")
_LOOKS_LIKE_REF = re.compile(r"v?\d|(?:origin|upstream|feat|feature|fix|bugfix|hotfix|release|dependabot)/")
_PRUNES_RECENT = ("now", "all")


@dataclass(frozen=True, slots=True)
class _Call:
    command: Command
    options: Options
    view: FileView

    @property
    def tree(self) -> tuple[str, ...]:
        return (self.view.repository(self.command.cwd),)

    def paths(self, specs: list[str]) -> tuple[str, ...]:
        """Git's globs match in every folder below, and `:/` is the top of the tree."""
        found = []
        for spec in specs:
            if spec.startswith(":/"):
                found.append(resolve(spec[2:], self.tree[0]))
            elif not spec.startswith(":"):
                path = resolve(spec, self.command.cwd)
                deep = is_glob(name_of(spec)) and not self.view.exists(path)
                found.append(resolve(f"../**/{name_of(path)}", path) if deep else path)
        return tuple(found)

    def effect(self, kind: Kind, paths: tuple[str, ...] = (), **details: Any) -> Effect:
        return Effect(kind, self.command.text, paths, cwd=self.command.cwd, **details)

    def discards_all(self, revision: str = "") -> Iterator[Effect]:
        """Every uncommitted change, and the files that are in the way of `revision`."""
        yield self.effect(Kind.DISCARD_CHANGES, self.tree, reach=Reach.TRACKED, revision=revision)
        if self.options.has("--recurse-submodules") and (folders := self.view.submodules(self.tree[0])):
            yield self.effect(Kind.DISCARD_CHANGES, tuple(folders), reach=Reach.TRACKED)

    def drops_history(self, summary: str, safer: str) -> Effect:
        return self.effect(Kind.DISCARD_HISTORY, harm=Harm.SEVERE, summary=summary, safer=safer)


def git_effects(command: Command, view: FileView) -> Iterator[Effect]:
    own = parse_options(command.args, _GLOBAL_OPTIONS, stop_at_operand=True)
    if not own.operands or own.has("--help", "-h", "--version"):
        return
    name, *args = own.operands
    cwd = command.cwd
    for folder in own.values("-C", "--work-tree"):
        cwd = resolve(folder, cwd)
    options = parse_options(args, _VALUED.get(name, ""))
    is_trial = options.has("--dry-run", "--help", "-h") or (
        options.has("-n") and name not in ("commit", "clone")
    )
    if name in _HANDLERS and not is_trial:
        yield from _HANDLERS[name](_Call(replace(command, args=tuple(args), cwd=cwd), options, view))


def _add(call: _Call) -> Iterator[Effect]:
    options = call.options
    reach = Reach.UNSTAGED if options.has("-u", "--update") else Reach.UNSTAGED | Reach.UNTRACKED
    reach |= Reach.IGNORED if options.has("-f", "--force") else Reach.NONE
    if options.operands or options.has("-A", "--all", "-u", "--update"):
        yield call.effect(Kind.STAGE, call.paths(options.operands) or call.tree, reach=reach)


def _commit(call: _Call) -> Iterator[Effect]:
    options, command = call.options, call.command
    parts = options.values("-m", "--message")
    for name in options.values("-F", "--file"):
        parts.append(
            (command.stdin if name == "-" else call.view.read_text(resolve(name, command.cwd))) or ""
        )
    paths = call.paths(options.operands) or (call.tree if options.has("-a", "--all") else ())
    message = "\n\n".join(parts + options.values("--trailer"))
    branch = call.view.branch(command.cwd) or ""
    yield call.effect(Kind.COMMIT, paths, text=message, target=branch, reach=Reach.TRACKED)


def _push(call: _Call) -> Iterator[Effect]:
    options = call.options
    remote, *refspecs = options.operands or ["origin"]
    current = call.view.branch(call.command.cwd) or ""
    if options.has("--mirror", "--prune"):
        yield call.effect(Kind.PUSH, target="*")
        summary = f"deletes every branch on {remote} that is not here"
        safer = "Push branches by name."
        yield call.effect(Kind.REWRITE_REMOTE, target="*", harm=Harm.SEVERE, summary=summary, safer=safer)
        return
    for refspec in refspecs or ["*" if options.has("--all") else "" if options.has("--tags") else "HEAD"]:
        local, colon, name = refspec.removeprefix("+").partition(":")
        name = (name if colon else local).removeprefix("refs/heads/")
        branch = current if name in ("HEAD", "@") else name
        yield call.effect(Kind.PUSH, target=branch)
        rewrite = call.effect(Kind.REWRITE_REMOTE, target=branch, text=f"refs/remotes/{remote}/{branch}")
        if options.has("-d", "--delete") or (colon and not local):
            yield replace(rewrite, harm=Harm.SEVERE, summary=f"deletes {branch} from {remote}")
        elif (forced := options.has("-f", "--force") or refspec[:1] == "+") or options.has(
            "--force-with-lease"
        ):
            summary = f"overwrites {branch or 'the branch'} on {remote}"
            harm = Harm.SEVERE if forced else Harm.NONE
            yield replace(rewrite, harm=harm, summary=summary, revision=local or "HEAD")


def _reset(call: _Call) -> Iterator[Effect]:
    if call.options.has("--hard", "--har"):
        revision = next(iter(call.options.operands), "HEAD")
        yield from call.discards_all(revision)
        if revision not in ("HEAD", "@"):
            yield call.effect(Kind.DISCARD_HISTORY, target="HEAD", revision=revision)


def _checkout(call: _Call) -> Iterator[Effect]:
    options, operands = call.options, call.options.operands
    reset_branch = options.value("-B")
    if reset_branch and operands:
        yield call.effect(Kind.DISCARD_HISTORY, target=reset_branch, revision=operands[0])
    if options.has("-p", "--patch", "--ours", "--theirs", "-m", "--merge"):
        return
    first_path = options.separator
    if options.has("-b", "-B", "--orphan"):
        first_path = len(operands)
    elif first_path is None:
        first_path = 0 if operands and _is_path(call, operands[0]) else 1
    if not operands[first_path:]:
        call.view.new_branch = options.value("-b", "-B", "--orphan") or "".join(operands[:1]).strip("-")
    if operands[first_path:]:
        reach = Reach.TRACKED if first_path else Reach.UNSTAGED
        paths, revision = call.paths(operands[first_path:]), operands[0] if first_path else ""
        yield call.effect(Kind.DISCARD_CHANGES, paths, reach=reach, revision=revision)
    elif options.has("-f", "--force"):
        yield from call.discards_all("".join(operands[:1]))


def _is_path(call: _Call, word: str) -> bool:
    exists = call.view.exists(resolve(word, call.command.cwd))
    if exists is None:
        return bool(_LOOKS_LIKE_FILE.search(word)) and not _LOOKS_LIKE_REF.match(word)
    return exists or is_glob(word)


def _switch(call: _Call) -> Iterator[Effect]:
    options = call.options
    created = options.value("-c", "-C", "--create", "--force-create")
    call.view.new_branch = created or "".join(options.operands[:1]).strip("-")
    if options.has("-f", "--force", "--discard-changes"):
        yield from call.discards_all("".join(options.operands[:1]))
    if (branch := options.value("-C", "--force-create")) and options.operands:
        yield call.effect(Kind.DISCARD_HISTORY, target=branch, revision=options.operands[0])


def _restore(call: _Call) -> Iterator[Effect]:
    options = call.options
    staged = options.has("-S", "--staged")
    if options.operands and (options.has("-W", "--worktree") or not staged) and not options.has("-p"):
        reach = Reach.TRACKED if staged else Reach.UNSTAGED
        revision = options.value("-s", "--source")
        yield call.effect(Kind.DISCARD_CHANGES, call.paths(options.operands), reach=reach, revision=revision)


def _overwrite_tree(call: _Call) -> Iterator[Effect]:
    options = call.options
    if (options.has("--reset") and options.has("-u")) or options.has("-f", "--force"):
        paths = () if options.has("--reset") else call.paths(options.operands)
        yield call.effect(Kind.DISCARD_CHANGES, paths or call.tree, reach=Reach.TRACKED)


def _clean(call: _Call) -> Iterator[Effect]:
    options = call.options
    if options.has("-f", "--force") and not options.has("-i", "--interactive"):
        ignored = Reach.IGNORED if options.has("-x", "-X") else Reach.NONE
        reach = ignored if options.has("-X") else ignored | Reach.UNTRACKED
        spared = tuple(resolve(f"**/{name}", call.tree[0]) for name in options.values("-e", "--exclude"))
        forces = sum(
            arg == "--force" or (arg[:2] != "--" and arg[:1] == "-" and arg.count("f"))
            for arg in call.command.args
        )
        paths = call.paths(options.operands or ["."])
        yield call.effect(Kind.DELETE, paths, reach=reach, spared=spared, nested=forces > 1)


def _remove(call: _Call) -> Iterator[Effect]:
    # Without --force, git refuses to remove a file that has changes.
    if not call.options.has("--cached") and call.options.operands:
        reach = Reach.TRACKED if call.options.has("-f", "--force") else Reach.NONE
        yield call.effect(Kind.DELETE, call.paths(call.options.operands), reach=reach)


def _stash(call: _Call) -> Iterator[Effect]:
    options = call.options
    action, *rest = ["push", *options.operands] if options.separator == 0 else options.operands or ["push"]
    if action == "clear":
        yield call.effect(Kind.DISCARD_HISTORY, target="stash")
    elif action == "drop":
        name = rest[0] if rest else "0"
        yield call.effect(Kind.DISCARD_HISTORY, target=f"stash@{{{name}}}" if name.isdigit() else name)
    elif action in ("push", "save"):
        reach = Reach.ALL if options.has("-a", "--all") else Reach.TRACKED
        reach |= Reach.UNTRACKED if options.has("-u", "--include-untracked") else Reach.NONE
        yield call.effect(Kind.STASH, call.paths(rest if action == "push" else []) or call.tree, reach=reach)


def _branch(call: _Call) -> Iterator[Effect]:
    options, names = call.options, call.options.operands
    forced = options.has("-f", "--force")
    if options.has("-r", "--remotes"):
        return
    if options.has("-D") or (forced and options.has("-d", "--delete")):
        yield from (call.effect(Kind.DISCARD_HISTORY, target=name) for name in names)
    elif forced and len(names) == 2 and not options.has("-m", "-c"):
        yield call.effect(Kind.DISCARD_HISTORY, target=names[0], revision=names[1])


def _update_ref(call: _Call) -> Iterator[Effect]:
    if call.options.has("-d") and call.options.operands:
        yield call.effect(
            Kind.DISCARD_HISTORY, target=call.options.operands[0].replace("refs/stash", "stash")
        )


def _worktree(call: _Call) -> Iterator[Effect]:
    action, *folders = call.options.operands or [""]
    if action == "remove" and call.options.has("-f", "--force"):
        yield call.effect(Kind.DELETE, call.paths(folders))


def _submodule(call: _Call) -> Iterator[Effect]:
    action, *folders = call.options.operands or [""]
    if not call.options.has("-f", "--force"):
        return
    named = call.paths(folders) or call.tree
    known = tuple(
        folder for folder in call.view.submodules(call.tree[0]) if any(covers(path, folder) for path in named)
    )
    if action == "deinit" and (folders or call.options.has("--all")):
        yield call.effect(Kind.DELETE, known or call.paths(folders) or (f"{call.tree[0]}/{SOME_SUBMODULE}",))
    elif action == "update" and known:
        yield call.effect(Kind.DISCARD_CHANGES, known, reach=Reach.TRACKED)


def _rebase(call: _Call) -> Iterator[Effect]:
    if call.options.has("--skip"):
        yield call.effect(Kind.DISCARD_HISTORY, target=SKIPPED_COMMIT)


def _expire(call: _Call) -> Iterator[Effect]:
    dates = call.options.values("--expire", "--expire-unreachable", "--prune")
    if any(date in _PRUNES_RECENT for date in dates) or call.options.operands[:1] in (["delete"], ["drop"]):
        yield from _prune(call)


def _prune(call: _Call) -> Iterator[Effect]:
    summary = "erases what git keeps for recovering dropped commits"
    yield call.drops_history(summary, "Plain `git gc` keeps the recent ones.")


def _filter(call: _Call) -> Iterator[Effect]:
    if not call.options.has("--analyze"):
        yield call.drops_history("rewrites the repository's history", "Try it in a fresh clone first.")


def _as_plain(program: str) -> Callable[[_Call], Iterator[Effect]]:
    return lambda call: iter(file_effects(replace(call.command, program=program), call.view))


def _clone(call: _Call) -> Iterator[Effect]:
    if call.options.operands:
        folder = call.options.operands[1:2] or [name_of(call.options.operands[0]).removesuffix(".git")]
        yield call.effect(Kind.WRITE, call.paths(folder), reach=Reach.NONE)


_HANDLERS: dict[str, Callable[[_Call], Iterator[Effect]]] = {
    "add": _add,
    "apply": _as_plain("patch"),
    "branch": _branch,
    "checkout": _checkout,
    "checkout-index": _overwrite_tree,
    "clean": _clean,
    "clone": _clone,
    "commit": _commit,
    "filter-branch": _filter,
    "filter-repo": _filter,
    "gc": _expire,
    "mv": _as_plain("mv"),
    "prune": _prune,
    "push": _push,
    "read-tree": _overwrite_tree,
    "rebase": _rebase,
    "reflog": _expire,
    "reset": _reset,
    "restore": _restore,
    "rm": _remove,
    "stash": _stash,
    "submodule": _submodule,
    "switch": _switch,
    "update-ref": _update_ref,
    "worktree": _worktree,
}
