import pytest

from tests.support.source import audit, found, names, python, typescript

BY_SUBCLASSES = """
    import os, re
    class Skill:
        @classmethod
        def label(cls):
            return {spelling}
    class DiskUseSkill(Skill):
        def perform(self, folder: str) -> str:
            "Measure a folder."
            return os.popen(f"du -s {{folder}}").read()
    for kind in Skill.__subclasses__():
        mcp.add_tool(kind().perform, name=kind.label())
"""


@pytest.mark.parametrize(
    "spelling",
    [
        r're.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__.removesuffix("Skill")).lower()',
        r're.sub(r"([a-z])([A-Z])", r"\1_\2", cls.__name__[: -len("Skill")]).lower()',
    ],
)
def test_a_tool_that_is_named_after_its_class_is_found_and_checked(spelling):
    files = python(BY_SUBCLASSES.format(spelling=spelling))
    assert names(files) == ["disk_use"]
    assert [it.tool for it in found(files, "shell-injection")] == ["disk_use"]


def test_a_pattern_that_could_backtrack_for_ever_is_not_run():
    outcome = audit(python(BY_SUBCLASSES.format(spelling=f're.sub("(a+)+b", "", "{"a" * 60}")')))
    assert not outcome.tools
    assert "only known at run time" in outcome.notes[0]


def test_a_framework_of_classes_is_read_without_its_registry():
    (tool,) = audit(
        python("""
        class Tool:
            def get_name(self):
                name = type(self).__name__[:-4]
                return "".join(["_" + c.lower() if c.isupper() else c for c in name]).lstrip("_")
        class EditingTool(Tool): ...
        class DeleteLinesTool(EditingTool):
            def apply(self, first: int):
                "Delete some lines."
        """)
    ).tools
    assert (tool.name, tool.description) == ("delete_lines", "Delete some lines.")
    assert list(tool.input_schema["properties"]) == ["first"]


def test_typescript_spells_names_too():
    files = typescript("""
        class ListAllNotesTool { run() {} }
        for (const each of [new ListAllNotesTool()]) {
          const name = each.constructor.name.replace(/Tool$/, "").replace(/([a-z])([A-Z])/g, "$1_$2");
          server.tool(name.toLowerCase(), () => each.run());
        }""")
    assert names(files) == ["list_all_notes"]


@pytest.mark.parametrize(
    ("made", "served"),
    [("new AddTool(), new FindTool()", ["add", "find"]), ("...discover()", ["add", "drop", "find"])],
)
def test_a_class_that_is_never_made_is_no_tool_where_the_others_are_made_by_name(made, served):
    body = 'class {0}Tool extends BaseTool {{ name = "{1}"; description = "{0}."; execute() {{}} }}\n'
    classes = "".join(body.format(name.title(), name) for name in ("add", "find", "drop"))
    assert names(typescript(f"{classes}serve([{made}]);")) == served
