from pathlib import Path

from vibe_check.mentor.signals import patterns


def test_the_manual_explains_every_pattern():
    page = (Path(__file__).parents[4] / "docs" / "signals.md").read_text(encoding="utf-8")
    undocumented = {name for name in patterns.SIGNAL_IDS if f"`{name}`" not in page}
    assert undocumented <= {patterns.MODEL_CONCERN}
