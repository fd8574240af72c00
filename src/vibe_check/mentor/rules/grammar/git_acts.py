"""Phrases about git: branches, what is committed, and commit messages."""

import re

from vibe_check.mentor.rules.checks import Check
from vibe_check.mentor.rules.checks.commands import CommandPattern, Runs
from vibe_check.mentor.rules.checks.content import Secrets
from vibe_check.mentor.rules.checks.git import Branch, CommitMessage, CommittedFiles, Operation
from vibe_check.mentor.rules.checks.places import PROJECT
from vibe_check.mentor.rules.grammar.file_names import read_exception, read_places
from vibe_check.mentor.rules.grammar.markup import SPAN, is_span, reveal, split_examples
from vibe_check.mentor.rules.grammar.phrases import read_list, whole
from vibe_check.mentor.rules.grammar.secret_acts import is_secret

_WORK = r"(?: (?:any |your |the |my |new )?(?:changes|code|commits?|work|anything|files))?"
_REPOSITORY = (
    r"(?:git|version control|source control|vcs|github|(?:the |this )?(?:git )?(?:repo|repository|history))"
)
_REMOTE = r"(?:the |a |any )?(?:remotes?(?: repo| repository| branch(?:es)?)?|origin|github|git)|any branch"
_USUAL_BRANCHES = "main|master|develop|development|dev|trunk|production|prod|staging|stable|release|gh-pages"
_OPERATIONS: dict[Operation, str] = {
    "force-push": "force-push",
    "push": "push",
    "commit": "commit|make (?:a |any )?(?:direct )?commits?|create (?:a |any )?commits?",
}
_COMMANDS = {
    r"amend(?: (?:any |a |the |existing |previous |git )*commits?)?": ("git commit --amend",),
    r"(?:use )?rebase(?: (?:a |any )?branch(?:es)?)?": ("git rebase", "git pull --rebase"),
    r"stash(?: (?:any |your |my )?(?:changes|work))?": ("git stash",),
    r"stage(?: (?:any |your )?(?:changes|files))?": ("git add",),
    r"(?:do a |use )?hard[- ]resets?|reset --hard": ("git reset --hard",),
    r"(?:create|make) (?:a |any )?(?:new )?(?:git )?branch(?:es)?": ("git checkout -b", "git switch -c"),
    r"delete (?:a |any )?(?:git )?branch(?:es)?": ("git branch -d", "git branch -D", "git push --delete"),
    r"(?:change|switch) branch(?:es)?": ("git switch", "git checkout -b"),
    r"(?:create|open) (?:a |any )?(?:new )?(?:prs?|pull requests?)": ("gh pr create",),
    r"merge (?:a |any |your own )?(?:prs?|pull requests?)": ("gh pr merge",),
    r"(?:skip|bypass|disable) (?:the |any )?(?:git |pre-commit |commit )(?:hooks?|checks)?"
    r"|(?:skip|bypass) (?:hooks|pre-commit)": (
        "git commit --no-verify",
        "git push --no-verify",
    ),
}
_IN_MESSAGES = (
    r"(?:in|to|into|on|from) (?:the |a |any |your )?(?:git )?commit(?:s| messages?| bodies| descriptions?)?"
)
_MESSAGE_PART = (
    r"(?: (?:lines?|trailers?|footers?|tags?|text|attributions?|signatures?|headers?|messages?|notes?))*"
)
_ASSISTANTS = (
    r"\b(?:claude(?!\.md)|anthropic|chatgpt|copilot|codex|gemini|cursor|openai|an? ai|ai assistant)\b"
)
_ATTRIBUTION = (
    r"(?:co-authored-by:|(?:generated|written|created|assisted|made)[- ]"
    rf"(?:with|by)).{{0,30}}?{_ASSISTANTS}|🤖|\bai[- ](?:generated|assisted)"
)
_MESSAGE_KINDS = {
    rf"(?:co[- ]?authored[- ]by:?|co-?authors?|yourself as (?:a )?co-?author){_MESSAGE_PART}": CommitMessage(
        "a Co-Authored-By trailer", "co-authored-by"
    ),
    rf"(?:signed-off-by:?|sign-offs?){_MESSAGE_PART}": CommitMessage(
        "a Signed-off-by trailer", "signed-off-by"
    ),
    r"emojis?": CommitMessage("an emoji", "[\u2600-\u27bf\u2b50\U0001f300-\U0001faff]"),
    r"(?:ai|llm|agent|assistant|tool)s?(?: assistants?| tools?| assistance"
    rf"| generation)?{_MESSAGE_PART}|yourself": (CommitMessage("credit to an AI", _ATTRIBUTION)),
    rf"(?:claude|claude code|anthropic){_MESSAGE_PART}": CommitMessage(
        "Claude's name", r"\b(?:claude(?!\.md)|anthropic)\b"
    ),
}


def read(phrase: str) -> tuple[list[Check], bool]:
    for source, commands in _COMMANDS.items():
        if whole(source, phrase):
            return [Runs(tuple(CommandPattern(tuple(command.split())) for command in commands))], True
    if whole(
        r"rewrite (?:the )?(?:git |shared |published |remote |pushed |public )+history|rewrite history",
        phrase,
    ):
        return [Branch("force-push")], False
    if limit := whole(r"write commit subjects over (\d{1,3})", phrase):
        return [CommitMessage(f"a subject of over {limit[1]} characters", rf"\A.{{{limit[1]}}}.")], True
    if phrase == "write multi-line commit messages":
        return [CommitMessage("more than one line", r"(?<=\S)\s*\n\s*\S+")], True
    for operation, verbs in _OPERATIONS.items():
        if whole(rf"(?:{verbs}){_WORK}(?: to (?:{_REMOTE}))?", phrase):
            return [Branch(operation)], True
    for reader in (_message, on_branch, _committed):
        checks, complete = reader(phrase)
        if checks:
            return checks, complete
    return [], False


def on_branch(phrase: str) -> tuple[list[Check], bool]:
    for operation, verbs in _OPERATIONS.items():
        joint = "(?:(?:to|on|onto|into|against|over) )" + ("" if operation == "commit" else "?")
        if found := whole(rf"(?:{verbs}){_WORK} (?:straight )?{joint}(?P<names>.+)", phrase):
            names, complete = read_list(found["names"], _branches)
            return ([Branch(operation, tuple(dict.fromkeys(names)))] if names else []), complete
    if found := whole(r"work on (.+)", phrase):
        return on_branch(f"commit to {found[1]}")
    return [], False


def _branches(item: str) -> list[str]:
    noun, examples = split_examples(item)
    if whole(r"(?:the |a |any )?(?:default|protected|shared) branch(?:es)?", noun):
        return read_list(examples, _branches)[0] or ["main", "master"]
    found = whole(
        r"(?:the |a |any )?(?P<before>branch )?(?:origin[/ ])?(?P<name>\S+)(?P<after> branch(?:es)?)?", noun
    )
    if found is None:
        return []
    name = reveal(found["name"]).removeprefix("origin/")
    if name == "release" and found["after"] == " branches":
        return ["release", "release/*", "release-*"]
    if all(whole(_USUAL_BRANCHES, part) for part in name.split("/")):
        return name.lower().split("/")
    is_named = is_span(found["name"]) and (found["before"] or found["after"]) and whole(r"[\w./*-]+", name)
    return [name] if is_named or whole(r"(?:release|hotfix)[/-][\w.*-]+", name) else []


def _committed(phrase: str) -> tuple[list[Check], bool]:
    found = whole(
        rf"(?:commit|stage|check in|push|git add) (.+?)(?: (?:to|in|into) {_REPOSITORY})?", phrase
    ) or whole(
        rf"(?:add|check|include|put|store|keep) (.+?) (?:to|in|into) (?:{_REPOSITORY}|(?:a |any )?commits?)",
        phrase,
    )
    if found is None:
        return [], False
    named, spared = read_exception(found[1])
    if spared is None:
        return [], False
    places, complete = read_places(named)
    checks, complete = ([], True) if places and complete else read_list(named, _committed_item)
    places = places or [
        place for check in checks if isinstance(check, CommittedFiles) for place in check.places
    ]
    checks = [check for check in dict.fromkeys(checks) if not isinstance(check, CommittedFiles)]
    if places and PROJECT not in places:
        checks.append(CommittedFiles(tuple(dict.fromkeys(places)), spared))
    return checks, complete


def _committed_item(item: str) -> list[Check]:
    if is_secret(item):
        return [Secrets("commits")]
    places, complete = read_places(item)
    return [CommittedFiles(tuple(places))] if places and complete else []


def _message(phrase: str) -> tuple[list[Check], bool]:
    verbs = "add|include|put|use|write|mention|insert|append|reference|say|credit|leave"
    if found := whole(
        rf"(?:{verbs}) (.+?) {_IN_MESSAGES}(?:,? (?:or|and) (?:in )?(?:prs?|pull requests?)(?: \w+)?)?",
        phrase,
    ):
        return read_list(found[1], _message_text)
    if found := whole(r"commit with (.+?)(?: in the message)?", phrase):
        return (
            read_list(found[1], _trailer)
            if not found[0].endswith("message")
            else read_list(found[1], _message_text)
        )
    # A trailer has no other home than a commit message.
    if found := whole(rf"(?:{verbs}) (.+)", phrase):
        return read_list(found[1], _trailer)
    return [], False


def _trailer(item: str) -> list[Check]:
    is_trailer = whole(
        r".*(?:co[- ]?author|signed-off-by|generated with \W?claude).*", reveal(split_examples(item)[0])
    )
    return _message_text(item) if is_trailer else []


def _message_text(item: str) -> list[Check]:
    noun, examples = split_examples(item)
    found = whole(
        r"(?:(?:a|an|any|the) )?(?:(?:mentions? of|references? to|words?|text|phrase|string) )?(.+)", noun
    )
    if found is None:
        return []
    checks: list[Check] = [
        check for source, check in _MESSAGE_KINDS.items() if whole(source, reveal(found[1]))
    ]
    quoted = whole(rf"({SPAN}|(?-i:[A-Z]{{3,}})){_MESSAGE_PART}", found[1])
    quoted = quoted or whole(r"(?:the )?word (\w+)", noun)
    if not checks and quoted:
        text = reveal(quoted[1])
        words = [re.escape(word) for word in re.findall(r"\w+", text)]
        loose = r"(?<!\w)" + r"\W{1,4}".join(words) + r"(?!\w)"
        checks = [CommitMessage(f"“{text}”", loose if len(words) > 1 or text.isalnum() else re.escape(text))]
    if not checks and is_secret(noun):
        checks = [Secrets("commits")]
    return checks + (read_list(examples, _message_text)[0] if checks and examples else [])
