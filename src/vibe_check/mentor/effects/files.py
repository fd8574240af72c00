"""What plain file commands read, write, move and delete."""

import re
from collections.abc import Callable, Iterable, Iterator

from vibe_check.mentor.effects.encryption import ENCRYPTORS
from vibe_check.mentor.effects.find import SOME_FILES, read_search
from vibe_check.mentor.effects.model import Command, Effect, Kind, Reach
from vibe_check.mentor.effects.options import Options, names, parse_options
from vibe_check.mentor.effects.patches import patch_effects
from vibe_check.mentor.effects.view import FileView
from vibe_check.mentor.paths import is_glob, name_of, resolve

_GREP = "-e -f -A -B -C -m -g -t -T --regexp --file --include --exclude --exclude-dir --glob --type"
# Programs that read their operands: the options that take a value, and whether a pattern comes first.
_READERS = {
    **dict.fromkeys(
        names("cat tac less more bat wc strings zcat diff cmp base64 md5sum sha256sum"),
        ("", 0),
    ),
    **dict.fromkeys(["head", "tail"], ("-n -c --lines --bytes", 0)),
    **dict.fromkeys(["grep", "egrep", "fgrep", "rg", "ag"], (_GREP, 1)),
    **dict.fromkeys(["jq", "yq", "awk", "gawk"], ("-F -v -f", 1)),
    **dict.fromkeys(["xxd", "od", "hexdump"], ("-l -s -t -n", 0)),
    "nl": ("-b -v -w -s -n", 0),
    "cut": ("-d -f -c -b", 0),
    "sort": ("-k -t -o", 0),
}
_DELETERS = {
    "rm": "",
    "unlink": "",
    "srm": "",
    "wipe": "",
    "shred": "-n -s --iterations --size --random-source",
}
_ALWAYS_RECURSIVE = ("rimraf", "del-cli", "premove")


def file_effects(command: Command, view: FileView) -> Iterable[Effect]:
    handler = _HANDLERS.get(command.program)
    if handler is None or command.args[:1] in (("--help",), ("--version",)):
        return ()
    return [effect for effect in handler(command, view) if effect.paths]


def _read(command: Command, view: FileView) -> Iterator[Effect]:
    valued, patterns = _READERS[command.program]
    options = parse_options(command.args, valued)
    files = options.operands[0 if options.has("-e", "-f", "--regexp") else patterns :]
    in_place = "inplace" in files[:1] + options.operands[:1] or (
        command.program == "yq" and options.has("-i")
    )
    yield Effect(Kind.EDIT if in_place else Kind.READ, command.text, view.paths(files, command.cwd))


def _delete(command: Command, view: FileView) -> Iterator[Effect]:
    options = parse_options(command.args, _DELETERS.get(command.program, ""))
    recursive = options.has("-r", "-R", "--recursive") or command.program in _ALWAYS_RECURSIVE
    if not options.has("--help", "--dry-run"):
        yield Effect(
            Kind.DELETE, command.text, view.followed(options.operands, command.cwd), recursive=recursive
        )


def _remove_empty_folder(command: Command, view: FileView) -> Iterator[Effect]:
    paths = view.paths(parse_options(command.args).operands, command.cwd)
    yield Effect(Kind.DELETE, command.text, paths, reach=Reach.NONE, recursive=False)


def _trash(command: Command, view: FileView) -> Iterator[Effect]:
    paths = view.paths(parse_options(command.args).operands, command.cwd)
    yield Effect(Kind.DELETE, command.text, paths, reach=Reach.NONE)


def _find(command: Command, view: FileView) -> Iterator[Effect]:
    search = read_search(command)
    if search.deletes:
        # A start that is a link is followed only if it was written with a slash.
        starts = [
            arg for arg in command.args if arg.endswith("/") and resolve(arg, command.cwd) in search.matches
        ]
        yield Effect(
            Kind.DELETE,
            command.text,
            tuple(dict.fromkeys((*search.matches, *view.followed(starts, command.cwd)))),
        )


def _create(command: Command, view: FileView) -> Iterator[Effect]:
    paths = view.paths(parse_options(command.args, "-m --mode -t -d -r").operands, command.cwd)
    yield Effect(Kind.WRITE, command.text, paths, reach=Reach.NONE, recursive=command.program == "mkdir")


def _placements(options: Options, command: Command, view: FileView) -> Iterator[tuple[str, str]]:
    """Each source of a copy or a move, with the path that it gets."""
    folder = options.value("-t", "--target-directory")
    words = [*options.operands, folder] if folder else options.operands
    if len(words) < 2:
        return
    sources, target = view.paths(words[:-1], command.cwd), resolve(words[-1], command.cwd)
    into = folder or len(sources) > 1 or words[-1].endswith(("/", ".")) or view.is_folder(target)
    contents = view.paths((word for word in words[:-1] if word.endswith("/.")), command.cwd)
    for source in sources:
        inside = (into or is_glob(source)) and not options.has("-T", "--no-target-directory")
        inside = inside and source not in contents
        yield source, resolve(name_of(source), target) if inside else target


def _replaced(options: Options) -> Reach:
    return Reach.NONE if options.has("-n", "--no-clobber", "-b", "--backup") else Reach.ALL


def _copy(command: Command, view: FileView) -> Iterator[Effect]:
    options = parse_options(command.args, "-t --target-directory -m -o -g -S")
    empties = options.operands[:1] == ["/dev/null"]
    if empties:
        paths = view.paths(options.operands[1:], command.cwd)
        yield Effect(Kind.WRITE, command.text, paths, empties=True, recursive=False)
    for source, target in _placements(options, command, view):
        if command.program == "ln":
            reach = Reach.ALL if options.has("-f", "--force") else Reach.NONE
            yield Effect(Kind.WRITE, command.text, (target,), reach=reach, recursive=False)
        else:
            reach = _replaced(options)
            yield Effect(Kind.READ, command.text, (source,))
            yield Effect(Kind.WRITE, command.text, (target,), origins=(source,), reach=reach, recursive=False)


def move_effects(command: Command, view: FileView) -> Iterator[Effect]:
    options = parse_options(command.args, "-t --target-directory -S")
    if options.operands[-1:] == ["/dev/null"]:
        yield Effect(Kind.DELETE, command.text, view.paths(options.operands[:-1], command.cwd))
        return
    for source, target in _placements(options, command, view):
        yield Effect(Kind.MOVE, command.text, (source,), target=target, reach=_replaced(options))


def _rsync(command: Command, view: FileView) -> Iterator[Effect]:
    options = parse_options(command.args, "-e -f --rsh --exclude --include --filter --exclude-from")
    if len(options.operands) < 2 or options.has("-n", "--dry-run", "--list-only", "-b", "--backup"):
        return
    *sources, destination = options.operands
    if re.match(r"[^/]{2,}:", destination):
        return
    target, origins = resolve(destination, command.cwd), view.paths(sources, command.cwd)
    if any(name.startswith("--del") for name in options.given):
        mirrored = [
            target if name.endswith(("/", ".")) else resolve(name_of(name), target) for name in sources
        ]
        paths = tuple(resolve(f"**/{SOME_FILES}", folder) for folder in mirrored)
        spared = tuple(resolve(f"**/{name}", target) for name in options.values("--exclude"))
        yield Effect(Kind.DELETE, command.text, paths, spared=spared)
    yield Effect(Kind.WRITE, command.text, (target,), origins=origins, reach=Reach.NONE)


def _tee(command: Command, view: FileView) -> Iterator[Effect]:
    options = parse_options(command.args)
    kind = Kind.EDIT if options.has("-a", "--append") else Kind.WRITE
    paths = view.paths(options.operands, command.cwd)
    yield Effect(kind, command.text, paths, text=command.stdin or "", recursive=False)


def _truncate(command: Command, view: FileView) -> Iterator[Effect]:
    options = parse_options(command.args, "-s --size -r --reference")
    empties = options.value("-s", "--size") == "0"
    paths = view.paths(options.operands, command.cwd)
    yield Effect(Kind.WRITE if empties else Kind.EDIT, command.text, paths, empties=empties, recursive=False)


def _dd(command: Command, view: FileView) -> Iterator[Effect]:
    settings = {name: value for name, _, value in (arg.partition("=") for arg in command.args)}
    yield Effect(Kind.READ, command.text, view.paths([settings.get("if", "")], command.cwd))
    if not settings.get("of", "").startswith("/dev/"):
        wipes = settings.get("if") in ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
        paths = view.paths([settings.get("of", "")], command.cwd)
        yield Effect(Kind.WRITE, command.text, paths, empties=wipes, recursive=False)


def _stream_edit(command: Command, view: FileView) -> Iterator[Effect]:
    in_place = any(arg.startswith(("-i", "--in-place")) for arg in command.args)
    # The letters after -i are a backup suffix, not more options.
    args = [arg for arg in command.args if arg and not arg.startswith("-i")]
    options = parse_options(
        args, "-e -f --expression --file" + (" -E -M" if command.program == "perl" else "")
    )
    scripts = options.values("-e", "--expression", "-f", "--file")
    files = view.paths(options.operands[0 if scripts else 1 :], command.cwd)
    if in_place or options.has("-i"):
        yield Effect(Kind.EDIT, command.text, files, text="\n".join(scripts or options.operands[:1]))
        suffix = next((arg[2:] for arg in command.args if arg.startswith("-i.")), "")
        backups = tuple(path + suffix for path in files if suffix)
        yield Effect(Kind.WRITE, command.text, backups, reach=Reach.NONE, recursive=False)
    elif command.program != "perl":
        yield Effect(Kind.READ, command.text, files)


def _change_permissions(command: Command, view: FileView) -> Iterator[Effect]:
    options = parse_options(command.args)
    # A lone operand is the path where the mode looks like an option, as in `chmod -x file`.
    mode, files = options.operands[:-1][:1], options.operands[1:] or options.operands
    paths, recursive = view.paths(files, command.cwd), options.has("-R", "--recursive")
    yield Effect(Kind.CHANGE_PERMISSIONS, command.text, paths, text="".join(mode), recursive=recursive)


def _tar(command: Command, view: FileView) -> Iterator[Effect]:
    args = [f"-{arg}" if at == 0 and arg[:1] != "-" else arg for at, arg in enumerate(command.args)]
    options = parse_options(args, "-f -C -T -X --file --directory --exclude")
    if options.has("-c", "--create"):
        members = view.paths(options.operands, resolve(options.value("-C", "--directory"), command.cwd))
        archive = view.paths([options.value("-f", "--file")], command.cwd)
        yield Effect(Kind.READ, command.text, members)
        yield Effect(Kind.WRITE, command.text, archive, origins=members, recursive=False)


def _apply_patch(command: Command, view: FileView) -> Iterator[Effect]:
    options = parse_options(command.args, "-p -i -d --input")
    if options.has("--dry-run", "--check", "--stat", "-R", "--reverse"):
        return
    named = view.paths(options.values("-i", "--input") + options.operands[-1:], command.cwd)
    inline = next((arg for arg in command.args if "*** Begin Patch" in arg), None)
    patch = inline or command.stdin or next(map(view.read_text, command.input_paths or named), None)
    yield from patch_effects(patch or "", resolve(options.value("-d"), command.cwd))


def _download(command: Command, view: FileView) -> Iterator[Effect]:
    names = ("-o", "--output") if command.program == "curl" else ("-O", "--output-document")
    paths = view.paths(parse_options(command.args, " ".join(names) + " -H -d -X").values(*names), command.cwd)
    yield Effect(Kind.WRITE, command.text, paths, recursive=False)


_HANDLERS: dict[str, Callable[[Command, FileView], Iterator[Effect]]] = {
    **dict.fromkeys(_READERS, _read),
    **dict.fromkeys([*_DELETERS, *_ALWAYS_RECURSIVE], _delete),
    **dict.fromkeys(("trash", "trash-put"), _trash),
    **dict.fromkeys(("mkdir", "touch"), _create),
    **dict.fromkeys(("cp", "ln", "install"), _copy),
    **dict.fromkeys(("sed", "gsed", "perl"), _stream_edit),
    **dict.fromkeys(("chmod", "chown", "chgrp"), _change_permissions),
    **dict.fromkeys(("patch", "apply_patch", "applypatch"), _apply_patch),
    **dict.fromkeys(("curl", "wget"), _download),
    **ENCRYPTORS,
    "rmdir": _remove_empty_folder,
    "find": _find,
    "mv": move_effects,
    "rsync": _rsync,
    "tee": _tee,
    "truncate": _truncate,
    "dd": _dd,
    "tar": _tar,
}
