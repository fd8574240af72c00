"""Noun phrases that name files."""

from dataclasses import replace

from vibe_check.mentor.file_kinds import TEST_NAMES
from vibe_check.mentor.rules.checks.places import PROJECT, Place
from vibe_check.mentor.rules.grammar.markup import is_span, reveal, split_examples
from vibe_check.mentor.rules.grammar.phrases import is_plain, read_list, whole

_EXTENSIONS = (
    "md|mdx|rst|txt|json|jsonc?|ya?ml|toml|ini|cfg|conf|xml|csv|lockb?|sum|mod|env|pem|key|sql|db"
    "|sqlite3?|py|pyi"
    "|ipynb|[cm]?[jt]sx?|vue|svelte|s?css|html|go|rs|rb|php|java|kts?|gradle|swift|dart|c|h|cc|cpp"
    "|hpp|cs|csproj"
    "|sh|ps1|tf|tfstate|tfvars|proto|prisma|graphql|snap|properties|plist|pbxproj|nix|bazel|pot?|zip|tex|exs?"
)
_FILE_NAMES = (
    "Makefile|Dockerfile|Gemfile|Jenkinsfile|Justfile|Procfile|LICENSE|CODEOWNERS|node_modules|__pycache__"
)
_FOLDER_NAMES = (
    "src|lib|libs|app|apps|packages|pkg|cmd|internal|docs?|tests?|config|scripts|dist|build|vendor|public|db"
    "|data|assets|migrations|infra|generated|third_party|legacy|target|prisma|deploy|services"
    "|modules|examples"
)
_DOT_FILES = (
    r"\.(?:env.*|git\w*|\w+(?:rc|ignore|config)|\w+[./_-].*|vscode|idea|venv|claude|cursor|husky|next|ssh|aws"
    r"|circleci|devcontainer|changeset|cache|yarn|terraform|secrets)"
)
_NOT_FILES = (
    r"(?:node|next|vue|nuxt|three|react|express|d3|chart)\.js|process\.env|.*\.meta\.env|origin/.*|https?:.*"
)
_FOLDER = "folders?|director(?:y|ies)|dirs?|tree"
_DETERMINERS = (
    r"(?:(?:the|any|all|a|an|of|new|our|my|your|this|repo's|project's|root|top-level|local|entire"
    r"|whole|other) )*"
)
_ORIGIN = r"(?:(?:auto-?)?generated|vendored|compiled|built|legacy|third-party|upstream)"
_CONTENTS = (
    rf"{_DETERMINERS}(?:(?P<existing>existing) |new |{_ORIGIN} )*"
    r"(?:anything|everything|files?|code|contents?|sources?|source files|changes"
    r"|(?:build )?(?:artifacts|outputs?))"
    r"(?: that (?:is|are))?(?: located)? (?:in|inside|inside of|under|beneath|within|of|from|to|matching)"
)
_TESTS = " ".join(TEST_NAMES)
_LOCK_FILES = "*.lock *.lockb package-lock.json pnpm-lock.yaml npm-shrinkwrap.json go.sum"
_CI = ".github/workflows/ .gitlab-ci.yml .circleci/ Jenkinsfile azure-pipelines.yml .travis.yml"
_MIGRATIONS = "migrations/ db/migrate/ alembic/versions/ **/db/migration/"
# What people say, how we name it, and the paths that it stands for.
_KINDS = (
    (r"(?:unit )?(?:tests?|test (?:files?|suite|code|cases?)|specs)", "the tests", _TESTS),
    (r"(?:package |dependency )?lock[- ]?files?", "lock files", _LOCK_FILES),
    (r"(?:database |db )?migrations?(?: files?| scripts?)?", "migrations", _MIGRATIONS),
    (r"(?:ci|ci/cd)(?: config(?:uration)?| workflows?| pipelines?| setup)?(?: files?)?", "the CI setup", _CI),
    (r"github (?:actions )?workflows?(?: files?)?", "the workflows", ".github/workflows/"),
    (r"(?:\.env|env|dotenv|environment) files?|\.env", ".env files", ".env .env.*"),
    (r"readme(?: files?)?", "README", "README README.*"),
    (r"change ?log(?: files?)?", "CHANGELOG", "CHANGELOG CHANGELOG.*"),
    (r"(?:markdown|documentation) files?", "Markdown files", "*.md"),
    (r"build (?:artifacts|artefacts|outputs?)", "build output", "dist/ target/ .next/ *.o *.pyc *.class"),
    (r"vendored (?:code|files)", "vendored code", "vendor/ third_party/"),
)
_PROJECT = (
    r"(?:current )?(?:project|repo|repository|workspace|working directory)(?: root| folder| directory)?"
)


def read_places(text: str, *, by_examples: bool = True) -> tuple[list[Place], bool]:
    """The places that a list names, and whether every item was understood."""
    if shared := whole(rf"{_CONTENTS} (?P<rest>.+)", text):
        places, complete = read_places(shared["rest"], by_examples=by_examples)
        if not places and is_span(shared["rest"]):
            places = _path(shared["rest"], "folder")
        return [
            replace(place, existing_only=True) if shared["existing"] else place for place in places
        ], complete
    if typed := whole(rf"{_DETERMINERS}(?P<type>{_EXTENSIONS}) files (?:in|under) (?P<folder>\S+)", text):
        folders = _path(typed["folder"], "folder")
        globs = [f"{folder.patterns[0].rstrip('/')}/**/*.{typed['type'].lower()}" for folder in folders]
        return [Place(glob, (glob,)) for glob in globs], True
    if shared := whole(rf"(?P<names>.+(?:,| or| and) \S+) (?P<noun>{_FOLDER})", text):
        return read_list(shared["names"], lambda name: _place(f"{name} {shared['noun']}"))
    return read_list(
        text, lambda item: _illustrated(item) if by_examples else _place(split_examples(item)[0])
    )


def read_exception(text: str) -> tuple[str, tuple[Place, ...] | None]:
    """A list of files, and those excepted from it: None if the exception is anything but files."""
    found = whole(r"(.+?),? (?:except(?: for)?|other than|apart from|but not) (.+)", text)
    if found is None:
        return text, ()
    spared, complete = read_places(found[2])
    return found[1], tuple(spared) if spared and complete else None


def _illustrated(item: str) -> list[Place]:
    noun, examples = split_examples(item)
    places = _place(noun)
    # "Generated files (`dist/`)" covers its examples; "large files (`data/`)" covers only some of them.
    is_whole_kind = whole(
        rf"{_DETERMINERS}(?:(?:{_ORIGIN}|build|temporary|temp|cache|ide|editor|secret|sensitive|config) )+\w+"
        rf"|{_DETERMINERS}(?:caches|artifacts|files|secrets|{_FOLDER})",
        noun,
    )
    if examples and (places or is_whole_kind):
        places = places + read_list(examples, _place)[0]
    return places


def _place(text: str) -> list[Place]:
    if inside := whole(rf"{_CONTENTS} (?P<rest>.+)", text):
        return [] if not is_plain(inside["rest"]) or " or " in text else read_places(text)[0]
    found = whole(
        rf"{_DETERMINERS}(?P<existing>(?:existing|old|past|previous|committed|applied|already[- ]applied) )?"
        r"(?P<rest>.+)",
        text,
    )
    if found is None:
        return []
    places = _kind(found["rest"]) or _named(found["rest"])
    return [replace(place, existing_only=True) for place in places] if found["existing"] else places


def _kind(text: str) -> list[Place]:
    if "`" in text and not reveal(text).startswith(".env"):
        return []
    if whole(_PROJECT, text):
        return [PROJECT]
    named = [(label, paths) for source, label, paths in _KINDS if whole(source, reveal(text))]
    return [Place(label, tuple(paths.split()), is_kind=True) for label, paths in named]


def _named(text: str) -> list[Place]:
    found = whole(
        rf"(?:{_ORIGIN} )?(?:(?P<before>{_FOLDER}|file) )?(?P<name>\S+)(?: (?P<noun>{_FOLDER}|files?))?", text
    )
    return _path(found["name"], (found["noun"] or found["before"] or "").lower()) if found else []


def _path(written: str, noun: str) -> list[Place]:
    name = reveal(written).replace("\\", "/")
    if (
        not whole(r"[\w.*~/@+\[\]:-]*[\w*][\w.*~/@+\[\]-]*", name)
        or whole(_NOT_FILES, name)
        or name[0] in "@-"
    ):
        return []
    is_folder = whole(_FOLDER, noun) is not None
    if noun == "files" and whole(r"\.\w+(?:\.\w+)?", name):
        return [Place(f"*{name}", (f"*{name}",))]
    if whole(r"\.\w+(?:\.\w+)*", name) and whole(rf"\.(?:{_EXTENSIONS})", name):
        return [Place(f"*{name}", (f"*{name}",))]
    if not (_looks_like_path(name, quoted=is_span(written)) or (is_folder and _is_folder_name(written))):
        return []
    glob = name.removesuffix("/**").removesuffix("/**/*") + ("/" if name.endswith("/**") else "")
    return [Place(name, (glob.removesuffix("*") if glob.endswith("/*") else glob,), is_kind=name == ".env*")]


def _is_folder_name(written: str) -> bool:
    vague = (
        "root|home|current|parent|working|other|new|empty|same|source|output|system|project|temp|temporary"
    )
    return (
        is_span(written)
        or not whole(rf"{vague}|\w+(?:ed|ing|al|ary|ic)|this|that|these|those|any|the|a", written)
        or bool(whole(_FOLDER_NAMES, written))
    )


def _looks_like_path(name: str, *, quoted: bool) -> bool:
    if whole(
        rf".+/|{_DOT_FILES}|(?:\.{{1,2}}|~)?/.+|.+\.(?:{_EXTENSIONS})|.*\*.*[./].*|.*[./].*\*.*"
        rf"|{_FILE_NAMES}",
        name,
    ):
        return True
    if quoted:
        return "/" in name or whole(f"{_FOLDER_NAMES}|README|CHANGELOG", name) is not None
    return (
        whole(rf"(?:{_FOLDER_NAMES}|core|api|server|client)/.+|\w+/\w+/[\w/]+|dist|vendor|src", name)
        is not None
    )
