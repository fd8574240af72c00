"""The five tools as a client lists them."""

from dataclasses import dataclass

from mcp import types

from vibe_check.server import arguments, schemas

INSTRUCTIONS = """\
Vibe Check is a mentor that keeps you on the shortest safe path to what the user asked for.
- Call vibe_check after planning and before editing, before a step that is hard to undo, and after two \
attempts in a row have failed. Pass the user's own words as userPrompt, and one sessionId for the whole \
task. Skip it for trivial work, and make a real attempt between checks.
- Act on its decision. proceed: go on. reflect: weigh the note, then go on. pause: settle the concern or ask \
the user first. block: do not do it; change the plan.
- When the user states a constraint, record it with update_constitution. check_constitution lists the rules.
- After fixing a mistake, or learning a preference, record it with vibe_learn."""


@dataclass(frozen=True)
class Tool:
    title: str
    arguments: type[arguments.Arguments]
    output: schemas.Schema
    read_only: bool = False
    destructive: bool = False
    idempotent: bool = False
    open_world: bool = False
    failure_line: str = ""
    """Opens every error of this tool."""

    def definition(self, name: str) -> types.Tool:
        return types.Tool(
            name=name,
            title=self.title,
            description=" ".join((self.arguments.__doc__ or "").split()),
            input_schema=schemas.input_schema(self.arguments),
            output_schema=self.output,
            annotations=types.ToolAnnotations(
                read_only_hint=self.read_only,
                destructive_hint=self.destructive,
                idempotent_hint=self.idempotent,
                open_world_hint=self.open_world,
            ),
        )


TOOLS = {
    # A check writes only its own history. Marked as a write, it would need approval each time, and would be
    # unavailable in a client's planning mode, where it matters most. It may reach a hosted model.
    "vibe_check": Tool(
        "Review a plan", arguments.VibeCheck, schemas.VERDICT, read_only=True, open_world=True
    ),
    "vibe_learn": Tool(
        "Record a lesson", arguments.VibeLearn, schemas.LEARNED, failure_line="❌ Failed to log pattern"
    ),
    "update_constitution": Tool(
        "Add rules", arguments.UpdateConstitution, schemas.RULES_CHANGED, idempotent=True
    ),
    "reset_constitution": Tool(
        "Replace rules", arguments.ResetConstitution, schemas.RULES_CHANGED, destructive=True, idempotent=True
    ),
    "check_constitution": Tool(
        "List rules", arguments.CheckConstitution, schemas.RULES, read_only=True, idempotent=True
    ),
}
