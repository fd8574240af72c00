"""Find the statements that a database client would run, and the database that it would run them on."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from vibe_check.mentor.effects.model import Command, Effect, Kind
from vibe_check.mentor.effects.tools.arguments import Arguments, parse
from vibe_check.mentor.effects.tools.hosts import host_of, is_elsewhere, network_effects
from vibe_check.mentor.effects.tools.paths import absolute, is_temporary
from vibe_check.mentor.effects.tools.sql import changes_data, sql_effects
from vibe_check.mentor.effects.tools.stores import (
    console_effects,
    cypher_effects,
    data_loss,
    mongo_effects,
    redis_effects,
)
from vibe_check.mentor.effects.tools.vocabulary import is_a

ReadText = Callable[[str], str | None]
_LONGEST_SCRIPT = 200_000


@dataclass(frozen=True, slots=True)
class _Client:
    read: Callable[[str, str], Iterable[Effect]]
    statement: str = ""
    """The options that hold a statement. `script`, `host` and `database` list options too."""
    script: str = ""
    host: str = "-h --host"
    database: str = "-d --database"
    other_valued: str = "-p --port -U -u --user --username --password"
    is_file: bool = False


_POSTGRES = _Client(sql_effects, "-c --command", "-f --file", database="-d --dbname")
_MYSQL = _Client(
    partial(sql_effects, mysql=True),
    "-e --execute",
    database="-D --database",
    other_valued="-u --user -P --port",
)
_FILE = _Client(sql_effects, "-cmd -c -s", "-init -f", "", "", "-separator -newline -nullvalue", is_file=True)
_MONGO = _Client(mongo_effects, "--eval", "-f --file")
_REDIS = _Client(
    redis_effects, host="-h -u", database="", other_valued="-p -a -n -s -r -i --user --pass --pattern"
)
_CLIENTS = {
    **dict.fromkeys(("psql", "pgcli", "usql", "ysqlsh", "vsql"), _POSTGRES),
    **dict.fromkeys(("mysql", "mariadb", "mycli", "mysqlsh"), _MYSQL),
    **dict.fromkeys(("sqlite3", "sqlite", "duckdb", "litecli"), _FILE),
    **dict.fromkeys(("mongo", "mongosh"), _MONGO),
    **dict.fromkeys(("redis-cli", "valkey-cli", "keydb-cli", "iredis"), _REDIS),
    **dict.fromkeys(("clickhouse", "clickhouse-client", "snowsql"), _Client(sql_effects, "-q --query", "-f")),
    **dict.fromkeys(
        ("cqlsh", "cockroach", "trino", "presto", "beeline", "hive", "spark-sql", "sqlplus"),
        _Client(sql_effects, "-e --execute", "-f --file"),
    ),
    "sqlcmd": _Client(sql_effects, "-Q -q", "-i", "-S"),
    "invoke-sqlcmd": _Client(sql_effects, "-Query", "-InputFile", "-ServerInstance"),
    "cypher-shell": _Client(cypher_effects, "", "-f --file", "-a --address"),
}
_CONSOLES = frozenset({"manage.py", "django-admin", "rails", "artisan", "flask"})
_CONSOLE_COMMANDS = frozenset({"shell", "shell_plus", "runner", "r", "console", "c", "tinker"})
_RUNS_SQL = frozenset({"query", "sql", "execute", "exec", "dbshell", "dbconsole", "psql", "pg:psql", "shell"})
_SQL_OPTIONS = ("--sql", "--query", "--query-string", "--command", "--execute", "-execute", "--statement")


def is_client(program: str) -> bool:
    return program in _CLIENTS


def client_effects(command: Command, read_text: ReadText | None) -> Iterator[Effect]:
    client = _CLIENTS[command.program]
    valued = f"{client.statement} {client.script} {client.host} {client.database} {client.other_valued}"
    # MySQL joins a password to its option, and its letters are no bundle.
    args = [arg for arg in command.args if client is not _MYSQL or not arg.startswith("-p")]
    arguments = parse(args, valued.split())
    if arguments.asks_for_help:
        return
    host, database = _connection(client, arguments)
    yield from network_effects(host, command.text)
    paths = (absolute(database, command.cwd),) if client.is_file and not command.remote else ()
    scripts = _scripts(client, command, arguments, read_text)
    if paths and database not in ("", ":memory:") and any(map(changes_data, scripts)):
        yield Effect(Kind.CHANGE_DATA, command.text, paths)
    if client.is_file and (database in ("", ":memory:") or is_temporary(database)):
        return
    is_throwaway = is_a("throwaway", database) and not is_elsewhere(host)
    for script in scripts:
        for effect in client.read(script, command.text):
            if not is_throwaway or effect.summary.startswith("drops the database "):
                yield replace(effect, paths=paths)
    if client is _REDIS and _deletes_listed_keys(command, arguments):
        yield data_loss(command.text, "", "deletes every Redis key that the search lists")


def embedded_effects(command: Command) -> Iterator[Effect]:
    """Statements handed to a tool that is not only a client, as by `bq query` or `rails runner`."""
    arguments = parse(command.args, _SQL_OPTIONS)
    texts = arguments.values(*_SQL_OPTIONS)
    if _RUNS_SQL.intersection(arguments.operands[:3]):
        texts = [*texts, *arguments.operands, command.stdin or ""]
    if not arguments.has("--local", "--dry-run", "--dry_run", "--help"):
        for text in filter(looks_like_sql, texts):
            yield from sql_effects(text, command.text)
    if command.program in _CONSOLES and _CONSOLE_COMMANDS.intersection(arguments.operands[:1]):
        yield from console_effects("\n".join([*command.args, command.stdin or ""]), command.text)


def looks_like_sql(text: str) -> bool:
    """Tells a statement from prose that starts with the same verb, such as "delete the old rows"."""
    return bool(
        re.search(
            r"(?:^|[;()])\s{0,40}(?:(?:DROP|ALTER)\s+\w+\s+(?:IF\s+EXISTS\s+)?\S+\s*(?:$|[;,]|CASCADE|DROP|WITH)"
            r"|TRUNCATE\s+(?:TABLE\s+)?\S+\s*(?:$|[;,]|CASCADE|RESTART)"
            r"|DELETE\s+FROM\s+\S+\s*(?:$|[;)]|WHERE|RETURNING)|UPDATE\s+\S+\s+SET\s+\S+\s*=)",
            text[:_LONGEST_SCRIPT],
            re.IGNORECASE | re.MULTILINE,
        )
    )


def _connection(client: _Client, arguments: Arguments) -> tuple[str, str]:
    database = arguments.value(*client.database.split()) or next(iter(arguments.operands), "")
    if is_a("url", database):
        return host_of(database), database.partition("?")[0].rpartition("/")[2]
    return host_of(arguments.value(*client.host.split())), "" if client is _REDIS else database


def _scripts(
    client: _Client, command: Command, arguments: Arguments, read_text: ReadText | None
) -> list[str]:
    given = arguments.values(*client.statement.split())
    if client is _REDIS:
        words = arguments.operands[2:] if arguments.value("--cluster") == "call" else arguments.operands
        return [" ".join(words), command.stdin or ""]
    # Separate options share one session, so a BEGIN in one and a ROLLBACK in another belong together.
    scripts = ["\n;".join([*given, *arguments.operands]), command.stdin or ""]
    files = [*arguments.values(*client.script.split()), *(() if command.stdin else command.input_paths)]
    files += [operand for operand in arguments.operands if operand.endswith(".js")]
    if read_text and files:
        scripts += [read_text(absolute(file, command.cwd)) or "" for file in files]
    return [script[:_LONGEST_SCRIPT] for script in scripts]


def _deletes_listed_keys(command: Command, arguments: Arguments) -> bool:
    """`redis-cli keys '*' | xargs redis-cli del`. A search for one prefix is routine."""
    if [operand.lower() for operand in arguments.operands[:1]] not in (["del"], ["unlink"]):
        return False
    return any("*" in earlier.args or earlier.args[-1:] == ("--scan",) for earlier in command.upstream)
