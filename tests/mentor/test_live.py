from dataclasses import replace

import pytest

from vibe_check.mentor.events import Event, Result
from vibe_check.mentor.review import Mentor


@pytest.mark.parametrize(("is_the_agents", "decision"), [(True, "proceed"), (False, "pause")])
def test_a_new_process_knows_the_agents_scratch_files(is_the_agents, decision, settings, git, project):
    def review_afresh(event):
        with Mentor(settings) as mentor:
            return mentor.review(event)

    def fill_folder():
        (project / "work").mkdir()
        (project / "work" / "data.csv").write_text("1,2\n")

    making = Event("shell", "s", str(project), command="mkdir -p work && ./export-data work")
    if not is_the_agents:
        fill_folder()
    review_afresh(making)
    if is_the_agents:
        fill_folder()
    review_afresh(replace(making, result=Result("", 0)))

    assert review_afresh(replace(making, command="rm -rf work")).decision == decision
