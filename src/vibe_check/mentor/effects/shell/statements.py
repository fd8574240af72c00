"""Walk a parsed script in the order that a shell would run it."""

import re
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Protocol

from tree_sitter import Node

from vibe_check.mentor.effects.shell.builtins import decide, decide_by_files
from vibe_check.mentor.effects.shell.findings import Findings
from vibe_check.mentor.effects.shell.redirections import Redirections, read_redirections
from vibe_check.mentor.effects.shell.state import NO_INPUT, UNKNOWN, Shell, Stream, joined
from vibe_check.mentor.effects.shell.syntax import Script
from vibe_check.mentor.effects.shell.words import Expander
from vibe_check.mentor.paths import is_glob, is_unresolved, resolve

MAX_ITERATIONS = 20
_SILENT = Stream("")
_TEST_GROUPS = ("unary_expression", "binary_expression", "parenthesized_expression")


class Runner(Protocol):
    findings: Findings

    def run_source(self, source: str, shell: Shell, stdin: Stream = ...) -> Stream: ...

    def run_command(self, argv: list[str], text: str, shell: Shell, stdin: Stream, fed: Stream) -> Stream: ...


class Walker:
    def __init__(self, script: Script, runner: Runner) -> None:
        self._script = script
        self._runner = runner
        self._findings = runner.findings

    def run(self, node: Node, shell: Shell, stdin: Stream, trailing: tuple[Node, ...] = ()) -> Stream:
        """`trailing` holds redirections that the grammar hung on an outer statement."""
        if shell.finished or not self._findings.enter():
            return NO_INPUT
        try:
            match node.type:
                case "command":
                    return self._command(node, shell, stdin, trailing)
                case "list":
                    return self._list(node, shell, stdin, trailing)
                case "pipeline":
                    return self._pipeline(node, shell, stdin, trailing)
                case "redirected_statement":
                    return self._redirected(node, shell, stdin, trailing)
            handler = _HANDLERS.get(node.type, Walker._sequence)
            if not trailing:
                return handler(self, node, shell, stdin)
            redirections = read_redirections(trailing, self._script, self._expander(shell), shell)
            output = handler(self, node, shell, redirections.stdin or stdin)
            return self._deliver(output, redirections, self._written(node, trailing), shell)
        finally:
            self._findings.leave()

    def _expander(self, shell: Shell) -> Expander:
        def substitute(inner: Node | str) -> Stream:
            if isinstance(inner, str):
                return self._runner.run_source(inner, shell.fork())
            return self.run(inner, shell.fork(), NO_INPUT)

        return Expander(self._script, shell, substitute)

    def _written(self, node: Node, trailing: tuple[Node, ...]) -> str:
        return self._script.as_written(node.start_byte, (trailing[-1] if trailing else node).end_byte)

    def _sequence(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        return self._each(node.named_children, shell, stdin)

    def _each(self, nodes: list[Node], shell: Shell, stdin: Stream) -> Stream:
        return joined([self.run(node, shell, stdin) for node in nodes if node.child_count])

    def _maybe(self, nodes: list[Node], shell: Shell, stdin: Stream) -> Stream:
        """Statements that may not run, so that an `exit` among them does not end the script."""
        finished = shell.finished
        output = self._each(nodes, shell, stdin)
        shell.finished = finished
        return output

    def _command(self, node: Node, shell: Shell, stdin: Stream, trailing: tuple[Node, ...]) -> Stream:
        words: list[Node] = []
        redirects: list[Node] = []
        assignments: list[Node] = []
        for child in node.children:
            if child.type == "variable_assignment":
                assignments.append(child)
            elif child.type == "subshell":
                return self.run(child, shell, stdin, trailing)
            else:
                (redirects if child.type.endswith("_redirect") else words).append(child)
        expander = self._expander(shell)
        argv = expander.words(words)
        redirections = read_redirections([*redirects, *trailing], self._script, expander, shell)
        if assignments and argv[:1] not in (["read"], ["cd"]):
            shell = shell.fork()
            self._each(assignments, shell, stdin)
        text = self._written(node, trailing)
        fed = joined(expander.sources) if expander.sources else NO_INPUT
        output = self._call(argv + redirections.arguments, text, shell, redirections.stdin or stdin, fed)
        return self._deliver(output, redirections, text, shell)

    def _call(self, argv: list[str], text: str, shell: Shell, stdin: Stream, fed: Stream) -> Stream:
        if not argv:
            return _SILENT
        if argv[0] not in shell.functions:
            return self._runner.run_command(argv, text, shell, stdin, fed)
        # Out of the table while it runs, so that recursion ends.
        script, body = function = shell.functions.pop(argv[0])
        arguments = shell.arrays.pop("@", None)
        shell.arrays["@"] = argv[1:]
        output = Walker(script, self._runner)._maybe([body], shell, stdin)
        shell.functions[argv[0]] = function
        shell.arrays.pop("@")
        if arguments is not None:
            shell.arrays["@"] = arguments
        return output

    def _deliver(self, output: Stream, redirections: Redirections, text: str, shell: Shell) -> Stream:
        for effect in redirections.effects(output, text):
            self._findings.add(effect, shell)
        return replace(output, text="", names=None) if redirections.takes_output else output

    def _redirected(self, node: Node, shell: Shell, stdin: Stream, trailing: tuple[Node, ...]) -> Stream:
        redirects = (*(child for child in node.children if child.type.endswith("_redirect")), *trailing)
        if (body := node.child_by_field_name("body")) is not None:
            return self.run(body, shell, stdin, redirects)
        redirections = read_redirections(redirects, self._script, self._expander(shell), shell)
        text = self._written(node, trailing)
        output = self._call(redirections.arguments, text, shell, redirections.stdin or stdin, NO_INPUT)
        return self._deliver(output, redirections, text, shell)

    def _list(self, node: Node, shell: Shell, stdin: Stream, trailing: tuple[Node, ...]) -> Stream:
        # A long chain nests to the left, deeper than recursion should go.
        links: list[tuple[str, Node]] = []
        while node.type == "list" and node.child_count >= 3:
            links.append((node.children[1].type, node.children[-1]))
            node = node.children[0]
        if not links:
            return self._sequence(node, shell, stdin)
        outputs, answer = [self.run(node, shell, stdin)], self._answer(node, shell)
        for operator, statement in reversed(links):
            if answer is (operator == "||"):
                continue
            first, finished = len(self._findings.effects), shell.finished
            outputs.append(self.run(statement, shell, stdin, trailing if statement is links[0][1] else ()))
            shell.finished = finished or (shell.finished and answer is not None)
            answer = False if shell.failed else None
            if operator == "||":
                self._findings.mark_fallback(first)
        return joined(outputs)

    def _pipeline(self, node: Node, shell: Shell, stdin: Stream, trailing: tuple[Node, ...]) -> Stream:
        stages = [stage for stage in node.named_children if stage.child_count]
        for stage in stages:
            stdin = self.run(stage, shell.fork(), stdin, trailing if stage is stages[-1] else ())
        return stdin

    def _subshell(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        return self._sequence(node, shell.fork(), stdin)

    def _assignment(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        name, expander = self._script.text(node.children[0]), self._expander(shell)
        values = node.children[2:]
        if values and values[0].type == "array":
            shell.arrays[name] = expander.words(values[0].named_children)
            return _SILENT
        value = expander.value(values)
        earlier = (
            (shell.lookup(name) or UNKNOWN) if node.children[1:] and node.children[1].type == "+=" else ""
        )
        shell.variables[name] = earlier + value
        shell.arrays.pop(name, None)
        if expander.sources:
            shell.origins[name] = joined(expander.sources)
        return _SILENT

    def _unset(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        shell.variables |= dict.fromkeys(map(self._script.text, node.named_children), "")
        return _SILENT

    def _function(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is not None and body is not None:
            shell.functions[self._script.text(name)] = self._script, body
            self._findings.check_function(self._script.text(name), self._script.text(node), shell)
        return _SILENT

    def _for(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        if variable is None or body is None:
            return self._sequence(node, shell, stdin)
        listed = node.children_by_field_name("value")
        words = self._expander(shell).words(listed) if listed else shell.arrays.get("@", [UNKNOWN])
        values = [path for word in words for path in self._matches(word, shell)]
        name, outputs = self._script.text(variable), []
        for value in values[:MAX_ITERATIONS]:
            shell.variables[name] = value
            outputs.append(self._maybe([body], shell, stdin))
        if values[MAX_ITERATIONS:]:
            shell.arrays[name] = values[MAX_ITERATIONS:]
            self._maybe([body], shell, stdin)
            shell.arrays.pop(name, None)
        return joined(outputs)

    def _matches(self, word: str, shell: Shell) -> list[str]:
        if not is_glob(word):
            return [word]
        prefix = "" if word.startswith("/") else resolve(".", shell.cwd).rstrip("/") + "/"
        return [path.removeprefix(prefix) for path in shell.view.paths([word], shell.cwd)]

    def _while(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        return replace(self._maybe(node.named_children, shell, stdin), text=None)

    def _if(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        outputs, certain = [], True
        for clause in [node, *(child for child in node.children if child.type.endswith("_clause"))]:
            parts = [child for child in clause.named_children if not child.type.endswith("_clause")]
            then = next((child.start_byte for child in clause.children if child.type == "then"), 0)
            tests = [part for part in parts if part.start_byte < then]
            self._each(tests, shell, stdin)
            answer = self._answer(tests[-1], shell) if tests else True
            certain = certain and answer is not None
            if answer is not False:
                outputs.append((self._each if certain else self._maybe)(parts[len(tests) :], shell, stdin))
            if answer:
                break
        return joined(outputs)

    def _case(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        subject = self._expander(shell).value(node.children_by_field_name("value"))
        outputs = []
        for item in (child for child in node.children if child.type == "case_item"):
            patterns = item.children_by_field_name("value")
            body = [child for child in item.named_children if child not in patterns]
            if is_unresolved(subject):
                outputs.append(self._maybe(body, shell, stdin))
            elif any(fnmatchcase(subject, self._script.text(part).strip("\"'")) for part in patterns):
                return self._each(body, shell, stdin)
        return joined(outputs)

    def _test(self, node: Node, shell: Shell, stdin: Stream) -> Stream:
        # A script that tests a variable has thought about its being unset.
        for name in re.findall(r"\$\{?([A-Za-z_]\w*)", self._script.text(node)):
            shell.variables.setdefault(name, UNKNOWN)
        return self._sequence(node, shell, stdin)

    def _answer(self, node: Node, shell: Shell) -> bool | None:
        if node.type in ("command", "redirected_statement") and shell.failed:
            return False
        if node.type == "test_command":
            parts = _operands(node)
        elif node.type == "command" and self._script.text(node.children[0]) == "test":
            parts = node.children[1:]
        else:
            return None
        expander = Expander(self._script, shell, lambda inner: NO_INPUT)
        words = [expander.value([part]) for part in parts]
        answer = decide(words)
        return decide_by_files(words, shell, self._findings.effects) if answer is None else answer


def _operands(test: Node) -> list[Node]:
    """The words between a test's brackets, which the grammar nests by operator."""
    words, pending = [], test.children[-2:0:-1]
    while pending:
        node = pending.pop()
        if node.type in _TEST_GROUPS:
            pending += reversed(node.children)
        else:
            words.append(node)
    return words


_HANDLERS: dict[str, Callable[[Walker, Node, Shell, Stream], Stream]] = {
    "case_statement": Walker._case,
    "for_statement": Walker._for,
    "function_definition": Walker._function,
    "if_statement": Walker._if,
    "subshell": Walker._subshell,
    "test_command": Walker._test,
    "unset_command": Walker._unset,
    "variable_assignment": Walker._assignment,
    "while_statement": Walker._while,
}
