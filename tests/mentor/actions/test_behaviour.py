import pytest

from vibe_check.mentor.actions.behaviour import behaviour_lines
from vibe_check.mentor.actions.changes import Change


@pytest.mark.parametrize(
    ("name", "old", "new", "lines"),
    [
        ("a.py", 'say("Hi")', 'say("Hello")', 0),
        ("a.py", "TIMEOUT = 5", "TIMEOUT = 10", 0),
        ("a.py", "range(5)", "range(6)", 1),
        ("a.tsx", '<Row className="a">', '<Row className="b" style={{ top: 1 }}>', 0),
        (
            "a.tsx",
            "<h1>Shop</h1>",
            '<div className="hero">\n<h1>Our shop</h1>\nFresh bread, daily\n</div>',
            0,
        ),
        ("a.tsx", "<button>Go</button>", "<button onClick={go}>Go</button>", 1),
        ("a.tsx", "<p>{count} items</p>", "<p>{count} things in all</p>", 0),
        ("a.tsx", "width: 300,", "width: 420,", 0),
        ("a.tsx", "return total", "return other", 1),
        (
            "a.html",
            "",
            "<style>\n.hero h1 {\n  font-family: Inter, sans-serif;\n  margin: 0 auto;\n}\n</style>",
            0,
        ),
        ("a.vue", "", ".card:hover { color: red; padding: 4px }", 0),
        ("a.html", "", "<script>\nmenu.addEventListener('click', open);\n</script>", 1),
        ("a.css", "", "a { top: 0 }", 0),
    ],
)
def test_only_logic_counts(name, old, new, lines):
    assert behaviour_lines(Change(f"/p/{name}", name, "edit", "source", False, old, new)) == lines
