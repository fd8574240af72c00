"""The JSON of the `/team` routes, which server and member both read and write."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from vibe_check.store.lessons import Lesson


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class TeamRule(_Message):
    id: int = Field(gt=0, lt=2**63)
    text: str


class Rules(_Message):
    rules: list[TeamRule]


class NewRules(_Message):
    rules: list[str] = Field(min_length=1)


class TeamLesson(_Message):
    id: int = 0
    type: Literal["mistake", "preference", "success"] = "mistake"
    category: str = "Other"
    mistake: str
    solution: str = ""
    count: int = Field(default=1, ge=1, le=10**9)
    author: str = ""
    """The server sets it, whatever it is sent."""

    @classmethod
    def of(cls, lesson: Lesson) -> Self:
        return cls.model_validate(lesson, from_attributes=True)

    def to_lesson(self) -> Lesson:
        return Lesson(is_global=True, **self.model_dump(exclude={"id"}))


class Lessons(_Message):
    lessons: list[TeamLesson]


class Snapshot(Rules, Lessons):
    member: str
    admin: bool
