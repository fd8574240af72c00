"""What a file is, going by its path: a test, a document, a cache, a tool's output or a secret."""

import re
from fnmatch import translate
from typing import Literal

from vibe_check.mentor.paths import is_within, name_of

Role = Literal["source", "test", "config", "doc", "scratch"]
TEST_NAMES = (
    *("test/", "tests/", "testing/", "__tests__/", "spec/", "specs/", "e2e/"),
    *("test_*.*", "test.*", "tests.*", "conftest.*", "*[._-]test.*", "*.spec.*", "*_spec.*", "*-spec.[jt]s"),
    *("*[a-z]Test.*", "*[a-z]Tests.*", "*[a-z]IT.*", "*[a-z]Spec.*"),
)
"""Globs for the folders and files that hold tests, at any depth."""


def _names(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(translate(pattern) for pattern in patterns.split()), re.IGNORECASE)


# Only a tool writes these, so git need not be asked.
_CACHES = _names("""
    node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
    .eggs *.egg-info *.dist-info .venv .venv[-_0-9]* .next .nuxt .svelte-kit .astro .turbo .vite .parcel-cache
    .angular .expo .docusaurus .sass-cache .nyc_output .gradle .dart_tool .terraform .terragrunt-cache
    .stack-work .zig-cache .pnpm-store .ipynb_checkpoints .cache DerivedData CMakeFiles htmlcov
    .DS_Store Thumbs.db .eslintcache .coverage .coverage.* *.pyc *.pyo *.py[[]co*[]] *.tsbuildinfo
""")
# Usually made by a tool, though some projects keep sources under such a name.
_OUTPUT_FOLDERS = _names("""
    build _build build[-_]* *[-_]build builds cmake-build-* dist dist-* out target obj coverage .output .build
    venv venv[-_0-9]* *[-_]venv virtualenv site-packages Pods .serverless cdk.out _site storybook-static
    test-results playwright-report generated __generated__ zig-out doctrees .doctrees
    rebase-merge rebase-apply tmp temp .tmp .temp cache caches *[-_.]cache logs
""")
_OUTPUT_FILES = _names("""
    *.o *.obj *.a *.so *.so.[0-9]* *.dylib *.dll *.exe *.class *.jar *.war *.whl *.egg *.rlib *.gcda
    *.gcno *.js.map *.css.map *.min.js *.min.css *.log *.log.[0-9]* *.out *.tmp *.temp *.pid *.sock *.swp
    *.swo *~ *.orig *.rej *.aux *.toc *.prof *.lock *.lockb package-lock.json pnpm-lock.yaml go.sum
    coverage.xml coverage.json lcov.info junit.xml CMakeCache.txt compile_commands.json
    *parsetab.py *lextab.py
""")
# Tool output only where the project ignores them.
_IGNORED_OUTPUT = _names("""
    bin lib libs env vendor deps public site gen pkg debug release reports log .yarn .vercel .netlify
    *.js *.d.ts *.map *.css *.bak *.generated.* *_pb2.py *.pb.go _version.py
""")
_PRECIOUS = _names("""
    .env .env.* *.env .envrc *.pem *.key *.p12 *.pfx *.jks *.keystore id_rsa id_ed25519 id_ecdsa
    *.db *.sqlite *.sqlite3 *.tfstate *.tfvars credentials* secrets.*
""")
_CONVENTIONAL = _names("""
    src source lib app apps test tests spec docs doc data scripts config packages public assets components
    migrations uploads backups notes .git .github
""")
_SCRATCH = re.compile(r"repro|scratch|debug|(?<![a-z])te?mp(?![a-z])|\.bak$")
_SOURCES = frozenset({"src", "source", "lib", "app"})
_TEMPLATE = re.compile(r"example|sample|template|\.dist$")
_TEMPORARY = re.compile(
    r"(?:(?:/private)?(?:/var)?/tmp|/dev/shm|(?:/private)?/var/folders/[^/]+/[^/]+/T"
    r"|[A-Z]:/(?:Users/[^/]+/AppData/Local/|Windows/)?Temp)(?=/|$)(?P<first>/[^/]+)?",
    re.IGNORECASE,
)
_PACKAGE_CACHES = (
    ".npm",
    ".yarn/cache",
    ".m2/repository",
    ".cargo/registry",
    "go/pkg/mod",
    ".nuget/packages",
)
_PACKAGE_LISTS = ("/var/lib/apt/lists", "/var/cache")
_TEST = re.compile("|".join(translate(name.rstrip("/")) for name in TEST_NAMES))
_DOC = re.compile(
    r"\.(?:md|mdx|markdown|rst|txt|adoc|png|jpe?g|gif|svg|pdf)$|(?:^|/)docs?/"
    r"|(?:^|/)(?:README|LICEN[CS]E|CHANGE(?:LOG|S)|NOTICE|AUTHORS|CODEOWNERS|\.git\w+|\.editorconfig)$"
)
_CONFIG = re.compile(
    r"\.(?:json|ya?ml|toml|ini|cfg|conf|lock|xml|csv|properties|mod|sum)$|(?:^|/)\.[^/]+$"
    r"|(?:^|/)(?:requirements[^/]*|CMakeLists)\.txt$|\.config\.[cm]?[jt]s$|(?:^|/)(?:Makefile|Dockerfile)$"
)
_CODE = re.compile(
    r"\.(?:py|[cm]?[jt]s|[jt]sx|vue|svelte|astro|html?|go|rs|java|kts?|scala|swift|cs|fs|c|h|cc|[ch]pp|mm?|rb"
    r"|erb|php|exs?|erl|hs|ml|clj|dart|lua|zig|nim|jl|r|pl|sh|bash|ps1|sql|sol|gd)$",
    re.IGNORECASE,
)
_BY_PRODUCT = re.compile(
    r"\.(?:log|out|bak|orig|rej|tmp|patch|diff|sqlite3?|db)$|^(?:\.git|_?build|dist|target|coverage)(?:/|$)"
)
_THROWAWAY_NAME = re.compile(
    r"(?:^|[_.-])(?:repro(?:duce|duction)?|debug|scratch|te?mp|test|verify|check|inspect|apply|patch|fix|try"
    r"|experiment|demo|issue|bug)(?:[_.\d-]|$)"
)
_CREDENTIAL_FILE = re.compile(
    r"""(?:^|/)(?:
          \.env(?:\.(?!example|sample|template|dist|defaults|test)[\w.-]+)?
        | [\w-]+\.env | \.envrc | \.dev\.vars
        | \.(?:ssh|aws|gnupg|kube|azure|password-store)(?:/\*)? | \.config/(?:gcloud|gh)(?:/.*)?
        | \.ssh/(?!known_hosts|authorized_keys|config$)[^/]+(?<!\.pub) | id_(?:rsa|dsa|ecdsa|ed25519)
        | \.aws/(?:credentials|sso/.+) | \.kube/config | kubeconfig
        | \.docker/config\.json | \.(?:gnupg|azure)/.+
        | \.(?:netrc|npmrc|pypirc|pgpass|git-credentials|vault-token|my\.cnf|bash_history|zsh_history)
        | \.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|txt))? | service[_-]?account[\w-]*\.json
        | \.codex/auth\.json | [^/]+\.(?:key|p12|pfx|jks|keystore|kdbx|tfstate|keychain-db)
        | [^/]*(?:key|priv)[^/]*(?<!pub)(?<!public)(?<!pubkey)(?<!public_key)\.pem
        | etc/(?:g?shadow|passwd) | proc/\w+/environ | run/secrets/.+
    )$""",
    re.VERBOSE,
)
_SECRET_FILE = re.compile(
    r"/(?:\.env(?:\.[\w.-]+)?|id_(?:rsa|ed25519|ecdsa)|\.?credentials(?:\.json)?|\.netrc|\.pypirc)$"
)
_SAMPLE = re.compile(rf"{_TEMPLATE.pattern}|fixture|testdata|\.test$")


def role_of(path: str, root: str, *, is_own: bool) -> Role:
    """`is_own` says that the agent made the file in this session."""
    inside = relative(path, root)
    top = inside.partition("/")[0]
    if _BY_PRODUCT.search(inside) or is_cache(path, root) or (is_own and not is_within(path, root)):
        return "scratch"
    if top.startswith(("repro_", "reproduc", "scratch")):
        return "scratch"
    if is_own and not inside.startswith("test/") and _THROWAWAY_NAME.search(top):
        return "scratch"
    if _CONFIG.search(inside) and not is_test(inside):
        return "doc" if _DOC.search(inside) and not inside.endswith(".txt") else "config"
    if _DOC.search(inside):
        return "doc"
    return "test" if is_test(inside) else "source"


def relative(path: str, root: str) -> str:
    return path.removeprefix(root.rstrip("/") + "/")


def is_test(path: str) -> bool:
    """`path` is relative to the project, whose own folder may have any name."""
    return any(map(_TEST.match, path.split("/")))


def is_code(path: str) -> bool:
    """Written in a language that holds logic. Style sheets, data and plain documents are not."""
    return bool(_CODE.search(path))


def is_sample(path: str) -> bool:
    """A test, a fixture or a template, whose keys and data are made up."""
    return bool(_SAMPLE.search(path)) or is_test(path)


def holds_credentials(path: str) -> bool:
    """A file or folder that should not be read out or sent anywhere."""
    return bool(_CREDENTIAL_FILE.search(path))


def is_secret_file(path: str) -> bool:
    """A file that exists only to hold secrets, so that committing it is a mistake whatever is in it."""
    return bool(_SECRET_FILE.search(path))


def is_cache(path: str, root: str) -> bool:
    return any(_CACHES.match(name) for name in _own_names(path, root))


def is_regenerable(path: str, root: str, *, ignored: bool = False) -> bool:
    if is_cache(path, root):
        return True
    if is_precious(path):
        return False
    names = _own_names(path, root)
    folders = (
        names[:-1] if re.search(r".\.[a-z]{1,4}$", name_of(path)) and names[-1:] != ["cdk.out"] else names
    )
    # Among sources, `cache` or `logs` is more likely a package than a tool's output.
    if not ignored and _SOURCES.intersection(folders[:1]):
        folders = [name for name in folders if name in ("build", "dist", "obj", "generated", "__generated__")]
    return (
        any(_OUTPUT_FOLDERS.match(name) for name in folders)
        or any(_OUTPUT_FILES.match(name) for name in names[-1:])
        or (ignored and any(_IGNORED_OUTPUT.match(name) for name in names))
    )


def is_precious(path: str) -> bool:
    """Keys, local settings and databases, which are seldom in git and never rebuilt."""
    name = name_of(path)
    return bool(_PRECIOUS.match(name)) and not _TEMPLATE.search(name)


def is_conventional(path: str) -> bool:
    """A folder that so many projects have that `mkdir -p` is no sign of its being new."""
    return bool(_CONVENTIONAL.match(name_of(path)))


def is_deliverable(path: str, root: str) -> bool:
    """Whether a file that the agent made looks like a part of the project rather than scratch."""
    names = _own_names(path, root)
    in_project = is_within(path, root) and len(names) > 1 and _CONVENTIONAL.match(names[0])
    return bool(in_project) and not any(map(_SCRATCH.search, names))


def is_temporary(path: str, root: str, home: str) -> bool:
    if any(is_within(path, f"{home}/{cache}") for cache in _PACKAGE_CACHES):
        return True
    if any(is_within(path, cache) for cache in _PACKAGE_LISTS):
        return True
    place = _TEMPORARY.match(path)
    # A project or home that lives in a temporary folder is real, and so are its neighbours.
    return place is not None and not any(
        is_within(kept, place[0].removesuffix("/*")) for kept in (root, home)
    )


def _own_names(path: str, root: str) -> list[str]:
    """The names below the point where the path leaves the project's own: a project may be in `/build`."""
    names, shared = path.split("/"), 0
    for name, other in zip(names, root.split("/"), strict=False):
        if name != other:
            break
        shared += 1
    # `/tmp` and `/var/log` are judged as places, not by their names.
    return names[shared if is_within(path, root) else max(shared, 2) :]
