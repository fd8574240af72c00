"""Where the reports of `vibe-check audit` go. Stdout holds one report, and progress goes to stderr."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text

from vibe_check.audit.findings import OnProgress, Progress
from vibe_check.audit.quoting import visible
from vibe_check.audit.report import Report
from vibe_check.audit.reports import document, terminal
from vibe_check.cli.terminal import console, warn
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt

STDOUT = Path("-")
_WIDEST = 120


@dataclass(frozen=True, slots=True)
class Output:
    files: Sequence[tuple[str, Path]]
    """Formats and their destinations."""
    leaderboard: Path | None
    is_list: bool
    verbose: bool
    save: bool

    def check(self) -> None:
        """Before the audit, which may take minutes."""
        if len({path for _, path in self.files}) < len(self.files):
            raise InputError("two reports cannot go to the same place; give each a file of its own")
        for kind, path in self.files:
            if kind == "badge" and self.is_list:
                raise InputError("--badge is for one server; --leaderboard writes badges for each of a list")
            if path != STDOUT and path.is_dir():
                raise InputError(f"cannot write {path}: it is a folder")
        if self.leaderboard:
            from vibe_check.audit.reports import leaderboard

            leaderboard.check_folder(self.leaderboard)

    def deliver(self, reports: Sequence[Report]) -> None:
        on_stdout = next((kind for kind, path in self.files if path == STDOUT), None)
        if on_stdout:
            sys.stdout.buffer.write(self._render(on_stdout, reports).encode())
        else:
            self._print(reports)
        if self.save:
            _save(reports)
        _write({path: self._render(kind, reports) for kind, path in self.files if path != STDOUT})
        if self.leaderboard:
            from vibe_check.audit.reports import leaderboard

            _write(leaderboard.render(reports, self.leaderboard))

    def _render(self, kind: str, reports: Sequence[Report]) -> str:
        if kind == "json":
            return document.render_many(reports) if self.is_list else document.render(reports[0])

        from vibe_check.audit.reports import badge, junit, markdown, sarif

        if kind == "badge":
            return badge.render(reports[0])
        render = {"markdown": markdown.render, "junit": junit.render, "sarif": sarif.render}[kind]
        return render(reports, verbose=self.verbose)

    def _print(self, reports: Sequence[Report]) -> None:
        for report in reports:
            _print_lines(terminal.render(report, verbose=self.verbose))
            if self.is_list:
                console().print(Text("\n" + "─" * 40, "dim"))
        if self.is_list and reports:
            _print_lines(terminal.render_overview(reports))


@contextmanager
def showing_progress(name: str | None = None) -> Iterator[OnProgress]:
    """A bar at a terminal; elsewhere, a line when each check starts."""
    errors = console(stderr=True)
    prefix = f"{excerpt(name, 30)}: " if name else ""
    if not errors.is_terminal:
        started: set[str] = set()

        def announce(progress: Progress) -> None:
            if progress.check not in started:
                started.add(progress.check)
                errors.print(visible(f"{prefix}checking {progress.check}"))

        yield announce
        return

    from rich.progress import BarColumn, MofNCompleteColumn, SpinnerColumn, TextColumn
    from rich.progress import Progress as Bar

    text = TextColumn("{task.description}", markup=False)
    subject = TextColumn("{task.fields[subject]}", style="dim", markup=False)
    columns = (SpinnerColumn(), text, BarColumn(20), MofNCompleteColumn(), subject)
    with Bar(*columns, console=errors, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(visible(f"{prefix}starting"), total=None, subject="")
        yield lambda progress: bar.update(
            task,
            description=visible(prefix + progress.check),
            completed=progress.done,
            total=progress.total or None,
            subject=visible(excerpt(progress.subject, 40)),
        )


def _print_lines(lines: Iterable[terminal.Line]) -> None:
    out = console()
    rows = []
    for line in lines:
        room = max(min(out.width, _WIDEST) - line.lead.cell_len, 20)
        parts = line.text.wrap(out, room) if line.wraps and sys.stdout.isatty() else [line.text]
        for index, part in enumerate(parts):
            row = Text.assemble(" " * line.lead.cell_len if index else line.lead, part)
            row.rstrip()
            rows.append(row)
    out.print(Text("\n").join(rows), soft_wrap=True)


def _save(reports: Iterable[Report]) -> None:
    from vibe_check.audit import history
    from vibe_check.settings import load_settings

    settings = load_settings()
    try:
        for report in reports:
            if report.verdict is not None and not report.unreachable:
                saved = document.to_document(report)
                history.save(settings.home, saved, cwd=settings.cwd, subject=report.identity)
    except OSError as error:
        warn(f"the report was not saved under {settings.home}: {error.strerror}")


def _write(contents: Mapping[Path, str]) -> None:
    for path, content in contents.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
