"""One typed model for each tool. Its docstring and fields are what an agent reads in the tool list."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel

from vibe_check import limits
from vibe_check.mentor.events import Phase, Plan
from vibe_check.models.catalogue import PROVIDERS, describe_models
from vibe_check.server import coercion
from vibe_check.server.coercion import one_of, text, texts

LessonType = Literal["mistake", "preference", "success"]
Text = Annotated[str, text(limits.MAX_TEXT_CHARS)]
Notes = Annotated[str, text(limits.MAX_TEXT_CHARS, convert=coercion.from_notes)]
Name = Annotated[str, text(limits.MAX_NAME_CHARS, convert=coercion.from_number)]
SessionId = Annotated[
    str,
    text(limits.MAX_NAME_CHARS, required=True, convert=coercion.from_number),
]
Rules = Annotated[tuple[str, ...], texts(limits.MAX_RULE_CHARS, max_items=limits.MAX_RULES)]


class _Fields(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value is not None}


class Arguments(_Fields):
    example: ClassVar[dict[str, Any]]
    """A valid call, shown with every refusal."""

    session_id: Name = Field("", description="One id for the whole task; links its rules and earlier checks")
    project: Name = Field("", description="Project name; used only if the server has no working directory")


class ModelOverride(_Fields):
    provider: Annotated[str | None, one_of(tuple(PROVIDERS))] = Field(
        default=None, json_schema_extra={"enum": list(PROVIDERS)}
    )
    model: Name = Field(default="", description=describe_models())


class VibeCheck(Arguments):
    """Review your plan against what the user asked for. Call it after planning and before editing, before
    a step that is hard to undo, and when stuck. Returns a decision (proceed, reflect, pause or block) with
    evidence, advice, questions and relevant lessons."""

    example: ClassVar = {
        "goal": "Fix the login redirect",
        "plan": "1. Reproduce it in a test. 2. Patch the cookie path. 3. Run the tests.",
        "uncertainties": ["Does Safari differ?"],
        "phase": "planning",
        "confidence": 0.8,
        "sessionId": "login-fix",
    }

    user_request: Text = Field("", description="The same as userPrompt; may stand in for goal")
    goal: Text = Field(
        "", description="What you aim to achieve. Required unless userRequest is given", validate_default=True
    )
    plan: Annotated[str, text(limits.MAX_PLAN_CHARS, required=True, convert=coercion.from_steps)] = Field(
        description="Your steps in order, with the commands that you will run"
    )
    user_prompt: Text = Field("", description="The user's request in their own words")
    progress: Notes = Field("", description="What you have tried so far, and how it went")
    uncertainties: Annotated[
        tuple[str, ...], texts(limits.MAX_LESSON_CHARS, max_items=limits.MAX_LIST_ITEMS, skip_blank=True)
    ] = Field((), description="What you are unsure of")
    task_context: Notes = Field("", description="Background: environment, constraints, recent tool calls")
    phase: Annotated[Phase | None, one_of(get_args(Phase))] = Field(None, description="Where the work stands")
    confidence: Annotated[float | None, BeforeValidator(coercion.fraction)] = Field(
        None,
        description="Your confidence in the plan, 0 to 1",
        json_schema_extra={"minimum": 0, "maximum": 1},
    )
    previous_advice: Annotated[str, text(limits.MAX_TEXT_CHARS, convert=coercion.from_verdict)] = Field(
        "", description="Earlier advice, as text or as a verdict's JSON"
    )
    model_override: Annotated[ModelOverride, BeforeValidator(coercion.from_provider_name)] = Field(
        ModelOverride(), description="The mentor model for this call"
    )

    @field_validator("goal")
    @classmethod
    def _goal_or_request(cls, goal: str, info: ValidationInfo) -> str:
        # A userRequest that was itself refused is absent from `data`, and has its own message.
        if not goal and info.data.get("user_request") == "":
            raise ValueError("is missing or blank; give goal, or userRequest in its place")
        return goal

    def to_plan(self) -> Plan:
        return Plan(
            goal=self.goal or self.user_request,
            text=self.plan,
            user_prompt="\n".join(dict.fromkeys(filter(None, (self.user_prompt, self.user_request)))),
            progress=self.progress,
            uncertainties=self.uncertainties,
            task_context=self.task_context,
            phase=self.phase,
            confidence=self.confidence,
            previous_advice=self.previous_advice,
            provider=self.model_override.provider,
            model=self.model_override.model or None,
        )


class VibeLearn(Arguments):
    """Record a mistake and its fix, a preference of the user's, or an approach that worked. Later checks
    recall it when it is relevant; a repeat raises its count."""

    example: ClassVar = {
        "mistake": "Changed the schema without running the migration",
        "category": "Premature Implementation",
        "solution": "Run the migration before the tests",
        "type": "mistake",
    }

    mistake: Annotated[str, text(limits.MAX_LESSON_CHARS, required=True)] = Field(
        description="What went wrong, what is preferred, or what worked"
    )
    category: Annotated[str, text(limits.MAX_NAME_CHARS, required=True)] = Field(
        description="Complex Solution Bias, Feature Creep, Premature Implementation, Misalignment, "
        "Overtooling, Preference, Success, Other, or your own"
    )
    solution: Annotated[str, text(limits.MAX_LESSON_CHARS)] = Field(
        "", description="What to do next time. Required unless type is preference"
    )
    type: Annotated[LessonType, one_of(get_args(LessonType), default="mistake")] = Field(
        "mistake", description="The kind of lesson; mistake by default"
    )

    @model_validator(mode="after")
    def _has_a_solution(self) -> Self:
        if not self.solution and self.type != "preference":
            raise ValueError("solution: is missing or blank, and is required unless type is preference")
        return self


class _RuleChange(Arguments):
    session_id: SessionId = Field(description="The id that you pass to vibe_check for this task")
    rule: Annotated[str, text(limits.MAX_RULE_CHARS)] = Field(
        "", description="One rule in plain language, such as: Never force-push"
    )
    rules: Rules = Field((), description="Several rules")

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.rule, *self.rules) if self.rule else self.rules


class UpdateConstitution(_RuleChange):
    """Add rules for this session when the user states a constraint. Give rule or rules. Plans and hooked
    actions are checked against them; the result says how each is enforced."""

    example: ClassVar = {"sessionId": "login-fix", "rule": "Never force-push"}

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        if not self.texts:
            raise ValueError("rule: is missing or blank; give rule, or a list as rules")
        return self


class ResetConstitution(_RuleChange):
    """Replace the rules that you set for this session, or clear them if you give none. Rules that the
    user set stay in force."""

    example: ClassVar = {"sessionId": "login-fix", "rules": ["No new dependencies"]}


class CheckConstitution(Arguments):
    """List the rules in force for a session, with how each is enforced, who set it and when it expires."""

    example: ClassVar = {"sessionId": "login-fix"}

    session_id: SessionId = Field(description="The id that you pass to vibe_check for this task")
