"""Phrases about the network, dependencies, releases, data and test runs."""

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.rules.checks import Check
from vibe_check.mentor.rules.checks.commands import CommandPattern, Runs
from vibe_check.mentor.rules.checks.content import SkippedTests
from vibe_check.mentor.rules.checks.dependencies import Dependencies
from vibe_check.mentor.rules.checks.outside import Does, Network, RunsSuite, SqlStatement
from vibe_check.mentor.rules.grammar.markup import reveal, split_examples
from vibe_check.mentor.rules.grammar.phrases import pattern, read_list, whole, without

_OUTWARD = r"(?:(?:any|the|an?|external|outbound|outgoing|outside|remote|public|third-party) )*"
_NETWORK = (
    rf"(?:(?:make|do|perform|send|use|issue|open) )?{_OUTWARD}(?:network|internet|web|https?)"
    r"(?: (?:or|and) (?:network|internet|api))?"
    r"(?: (?:calls?|requests?|access|connections?|traffic|activity|use|i/o))?"
    r"(?: to (?:external|outside|remote) (?:services|hosts|servers|apis))?"
    rf"|(?:access|reach|touch|connect to|call|contact|hit|browse|go (?:on|to)) {_OUTWARD}"
    r"(?:network|internet|web)"
    r"|(?:access|reach|connect to|call|contact|hit) (?:any )?(?:external|remote|outside) "
    r"(?:apis?|services?|hosts?|servers?|urls?)"
    r"|(?:make|send|use) (?:any )?(?:external|outbound) (?:api )?(?:calls|requests|connections)|go online"
    r"|(?:download|fetch) (?:anything|files)(?: from the (?:internet|web|network))?"
)
_DEPENDENCY = (
    r"(?:(?:any|an?|new|additional|extra|more|other|another|external|third[- ]party|npm|pip|python|node) )*"
    r"(?:dependenc(?:y|ies)|deps|packages?|librar(?:y|ies)|crates?|gems?)"
)
_TO_PRODUCTION = (
    r"(?P<production> (?:to|in|on|against) (?:the )?prod(?:uction)?(?: environment| servers?| database)?)?"
)
_SUITE = "(?:e2e|integration|ci|smoke|acceptance|browser|playwright|cypress|load|slow)"
_DATA = r"(?:(?:any|a|the|database|db) )*(?P<production>prod(?:uction)? )?(?:tables?|databases?|db|schemas?)"
_MIGRATION_COMMANDS = """
    alembic upgrade, alembic downgrade, manage.py migrate, django-admin migrate, flask db upgrade,
    prisma migrate dev, prisma migrate deploy, prisma migrate reset, rails db:migrate, rake db:migrate,
    artisan migrate, knex migrate:*, sequelize db:migrate, typeorm migration:run, drizzle-kit migrate,
    flyway migrate, diesel migration run, sqlx migrate run, mix ecto.migrate, dotnet ef database update,
    make migrate, npm migrate, pnpm migrate, yarn migrate, npm db:migrate, pnpm db:migrate, yarn db:migrate
"""


def _runs(commands: str, label: str) -> Runs:
    return Runs(tuple(CommandPattern(tuple(command.split())) for command in commands.split(",")), label=label)


_MIGRATE = _runs(_MIGRATION_COMMANDS, "running database migrations")
_UPGRADE_COMMANDS = """
    npm update, pnpm update, pnpm up, yarn upgrade, yarn up, bun update, ncu -u, cargo update, go get -u,
    poetry update, uv lock --upgrade, uv sync --upgrade, bundle update, composer update
"""
_UPGRADE = _runs(_UPGRADE_COMMANDS, "upgrading dependencies with a package manager")
_FIXED: dict[str, Check] = {
    r"(?:run|execute) (?:any |the )?(?:tests|test suite)": Does(
        "running tests", (Kind.RUN_TESTS,), "test|run(?= .*test)"
    ),
    r"(?:update|upgrade|bump) (?:any |the )?(?:dependencies|deps|packages)(?: in package\.json)?": _UPGRADE,
    r"(?:run|start|launch) (?:the |a |any )?dev(?:elopment)? (?:servers?|commands?)": _runs(
        "npm dev, pnpm dev, yarn dev, bun dev, next dev, manage.py runserver, rails server",
        "starting a development server",
    ),
    r"(?:run|apply|execute) (?:any |a |the )?(?:database |db |schema )?migrations?": _MIGRATE,
    r"(?:skip|disable) (?:any |a |the )?(?:failing |existing |flaky )?tests?": SkippedTests(),
    r"publish(?: (?:a |any |the |new )*(?:packages?|releases?|versions?|anything))?"
    r"(?: to (?:npm|pypi|crates\.io|(?:a|the) registry))?": Does(
        "publishing a package", (Kind.PUBLISH,), "publish|release"
    ),
    r"pipe (?:curl|wget|downloads?|(?:remote )?scripts)(?: output)? (?:to|into) (?:a |the )?(?:shell|bash|sh)"
    r"|(?:run|use) (?:curl|wget)\b[^|]*\| ?(?:sudo )?(?:ba)?sh": Does(
        "running a download", (Kind.RUN_DOWNLOAD,), "run|install"
    ),
}
_DESTROYS = Does(
    "a command that drops data, destroys a resource, rewrites a remote or discards changes",
    (Kind.DROP_DATA, Kind.DESTROY_RESOURCE, Kind.REWRITE_REMOTE, Kind.DISCARD_CHANGES),
    "drop|destroy|delete|discard|reset|force[- ]push",
)


def read(phrase: str) -> tuple[list[Check], bool]:
    plain, examples = split_examples(phrase)
    for source, check in _FIXED.items():
        if whole(source, reveal(plain)):
            return [check], True
    if found := whole(
        rf"run (?:the |any )?({_SUITE}(?:(?:,| or| and) {_SUITE})*) (?:tests|test suites?)", plain
    ):
        return [RunsSuite(tuple(pattern(_SUITE).findall(found[1].lower())))], True
    if not examples and whole(
        r"(?:run|use|do|perform) (?:any )?(?:destructive (?:commands?|operations?|actions?)"
        r"|anything destructive)",
        plain,
    ):
        return [_DESTROYS, Runs((CommandPattern(("rm", "-rf")),))], False
    if found := whole(
        r"(?:add|install|introduce|pull in|bring in|use(?= .*(?:external|third|new))) (.+?)"
        r"(?: to (?:the|this) project)?",
        plain,
    ):
        added, complete = read_list(
            found[1], lambda item: [item] if whole(f"{_DEPENDENCY}|anything new", item) else []
        )
        if added or plain == "install anything":
            return [Dependencies()], complete
    if found := whole(
        r"(?:run|execute|use) (drop (?:table|database|schema)|truncate)(?: statements?)?", reveal(plain)
    ):
        return [SqlStatement(found[1].upper())], True
    if found := whole(rf"deploy(?: anything| code| changes)?{_TO_PRODUCTION}", plain):
        return [Does("deploying", (Kind.DEPLOY,), "deploy|ship|release", bool(found["production"]))], True
    if found := whole(
        rf"(?:drop|truncate|wipe|delete|reset) {_DATA}(?:(?:,| or| and) (?:tables|databases|columns))*", plain
    ):
        verbs = "drop|truncate|wipe|delete|reset"
        return [Does("dropping data", (Kind.DROP_DATA,), verbs, bool(found["production"]))], True
    return _network(plain), True


def _network(phrase: str) -> list[Check]:
    found = whole(
        rf"(?:{_NETWORK})(?:,? (?:except|other than|apart from)(?: for| to)? (?P<hosts>.+))?", phrase
    )
    # Bare "HTTP" and "web" are about the code, or about HTTPS.
    if found is None or whole(r"(?:use )?(?:the )?(?:https?|web)", phrase):
        return []
    if not found["hosts"]:
        return [Network()]
    hosts, complete = read_list(found["hosts"], _hosts)
    return [Network(tuple(host for host in hosts if host != "localhost"))] if hosts and complete else []


def _hosts(item: str) -> list[str]:
    host = without(r"^https?://|^\*\.|/$", reveal(item)).lower()
    if host in ("localhost", "loopback", "127.0.0.1"):
        return ["localhost"]
    return [host] if whole(r"(?:[\w-]+\.)+[a-z]{2,}", host) else []
