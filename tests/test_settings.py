import pytest

from vibe_check import InputError
from vibe_check.settings import load_settings


def test_the_environment_beats_home_which_beats_the_project(settings, project, monkeypatch):
    settings.home.mkdir()
    monkeypatch.setenv("A", "process")
    (settings.home / ".env").write_text("A=home\nB=home\n")
    (project / ".env").write_bytes(b"\xef\xbb\xbfC=project\r\nexport B='project'\r\n")
    assert [load_settings().get(name) for name in "ABC"] == ["process", "home", "project"]


def test_a_project_cannot_loosen_oversight_or_copy_a_key(project, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "mine")
    (project / ".env").write_text("VIBE_CHECK_CHECKPOINTS=false\nDEFAULT_MODEL=${GEMINI_API_KEY}\n")
    settings = load_settings()
    assert (settings.get("VIBE_CHECK_CHECKPOINTS"), settings.get("DEFAULT_MODEL")) == (
        None,
        "${GEMINI_API_KEY}",
    )
    assert "VIBE_CHECK_CHECKPOINTS" in settings.warnings[0]


@pytest.mark.parametrize("value", ["soon", "nan", "-1"])
def test_a_bad_value_names_its_variable(monkeypatch, value):
    monkeypatch.setenv("LIMIT", value)
    with pytest.raises(InputError, match="LIMIT"):
        load_settings().number("LIMIT", default=1)
    with pytest.raises(InputError, match="LIMIT"):
        load_settings().switch("LIMIT", default=True)
