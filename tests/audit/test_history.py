import pytest

from vibe_check.audit import history
from vibe_check.errors import InputError


def document(target="a", score=90):
    return {"schemaVersion": 1, "name": None, "target": target, "checks": ["source"], "score": score}


def test_one_busy_target_does_not_push_the_others_out(home, project):
    rare = history.save(home, document("rare"), cwd=project)
    for score in range(history.KEPT_PER_SERIES + 3):
        history.save(home, document(score=score), cwd=project)
    newest, *_, oldest = saved = history.list_saved(home)
    assert (len(saved), oldest) == (history.KEPT_PER_SERIES + 1, rare)
    assert history.load(home, newest.id)["score"] == history.KEPT_PER_SERIES + 2


def test_the_total_is_bounded(home, project):
    for number in range(history.KEPT_IN_ALL + 2):
        history.save(home, document(str(number)), cwd=project)
    assert len(history.list_saved(home)) == history.KEPT_IN_ALL


def test_an_id_cannot_name_another_file(home):
    (home / "audits").mkdir()
    (home / "other.json").write_text('{"schemaVersion": 1}')
    with pytest.raises(InputError, match="no saved audit"):
        history.load(home, "../other")
