import os
from collections import Counter

import pytest

from tests.support.hooks import ending_residents
from tests.support.undo_trials import Trial, make_template
from vibe_check.settings import load_settings


@pytest.mark.skipif(os.name == "nt", reason="the commands are a POSIX shell's")
def test_a_destructive_command_is_refused_or_undone_byte_for_byte(executable, tmp_path, monkeypatch):
    monkeypatch.setenv("VIBE_CHECK_RESIDENT", "true")
    settings, hook, scratch = load_settings(), [executable, "hook", "claude-code"], tmp_path.resolve()
    make_template(scratch / "template")
    with ending_residents(settings.home):
        trials = (
            Trial(seed, scratch / "template", scratch / str(seed), hook, settings) for seed in range(20)
        )
        outcomes = Counter(trial.run() for trial in trials)
    assert outcomes["undone"] >= 10
