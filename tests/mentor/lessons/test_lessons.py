import pytest
from hypothesis import given
from hypothesis import strategies as st

from vibe_check import InputError, Mentor, check
from vibe_check.mentor.language.words import terms
from vibe_check.scope import Scope


@pytest.fixture
def book():
    with Mentor() as mentor:
        yield mentor.lessons


@pytest.fixture
def here(project):
    return Scope(str(project))


def recalled(goal, plan):
    return [lesson.mistake for lesson in check(goal, plan).lessons if lesson.origin != "starter"]


def test_text_is_kept_whole(book, here):
    mistake = "Step 1. Used a glob, e.g. *.py!\nIt matched too much."
    book.learn(here, mistake=mistake, solution="List first. Then act.")
    assert [(lesson.mistake, lesson.solution) for lesson in book.all()] == [
        (mistake, "List first. Then act.")
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Forgot to run the tests", "forgot to run the tests."),
        ("Forgot to run the tests", "I forgot to run tests again"),
        ("部署前忘记运行数据库迁移", "部署前忘记运行数据库迁移。"),
        ("Забыл запустить тесты", "забыл запустить тесты"),
    ],
)
def test_a_repeat_raises_the_count(book, here, first, second):
    book.learn(here, mistake=first, solution="x")
    again = book.learn(here, mistake=second, solution="x")
    assert (again.repeated, again.lesson.count, again.category_tally, book.size()) == (True, 2, 2, 1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Forgot to run the tests", "Forgot to run the migration"),
        ("Use tabs", "Never use tabs in Python files"),
        ("Use tabs instead of spaces", "Use spaces instead of tabs"),
        ("Wrote it in C++", "Wrote it in C#"),
        ("Checked x > 0", "Checked x < 0"),
        ("Ran git branch -d", "Ran git branch -D"),
        ("使用制表符", "不要使用制表符"),
        ("Chose plan A", "Chose plan"),
    ],
)
def test_a_different_or_opposite_lesson_is_no_repeat(book, here, first, second):
    book.learn(here, mistake=first, solution="x")
    assert not book.learn(here, mistake=second, solution="x").repeated


def test_a_repeat_keeps_both_solutions_unless_they_contradict(book, here):
    book.learn(here, mistake="Indentation was mixed", solution="Run the formatter")
    merged = book.learn(here, mistake="Indentation was mixed", solution="Use tabs").lesson
    assert (merged.solution, merged.earlier_solutions) == ("Use tabs", ("Run the formatter",))
    assert not book.learn(here, mistake="Indentation was mixed", solution="Never use tabs").repeated


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("too complex", "Complex Solution Bias"),
        ("misalignment", "Misalignment"),
        ("scope creep", "Feature Creep"),
        ("Data extraction", "Data extraction"),
        ("Nearly done", "Nearly done"),
        ("constructor", "constructor"),
    ],
)
def test_categories_match_by_whole_words(book, here, typed, stored):
    assert book.learn(here, mistake="m", category=typed).lesson.category == stored


@pytest.mark.sqlite_only
def test_secrets_are_masked_before_they_are_stored(book, here, settings):
    key = "sk-ant-" + "a1B2" * 8
    book.learn(here, mistake=f"Pasted {key} into a log", solution="Rotate it")
    assert not any(key.encode() in file.read_bytes() for file in settings.home.iterdir())


def test_an_oversized_lesson_is_refused(book, here):
    with pytest.raises(InputError, match=r"mistake: .* over the limit"):
        book.learn(here, mistake="x" * 20_001)


LESSONS = {
    "Forgot to invalidate the Redis cache after changing prices": "Bump the cache key",
    "Used floats for money and got rounding errors": "Use Decimal",
    "部署前忘记运行数据库迁移": "先运行迁移再部署",
    "Esqueci de validar os certificados na renovação": "Validar a cadeia de certificados",
    "Забыл обновить миграции схемы": "Проверять миграции",
    "Did not update the test file": "Check the code before the change",
}


@pytest.mark.parametrize(
    ("goal", "plan", "expected"),
    [
        ("Change the prices", "Update the price list, which is cached in Redis", [0]),
        ("Total the invoices", "Sum the amounts as floats, then round", [1]),
        ("给订单表加字段", "编写数据库迁移脚本，然后部署到服务器", [2]),
        ("Renovar o certificado", "Gerar o novo certificado e fazer a validacao", [3]),
        ("Добавить колонку", "Написать миграцию для схемы", [4]),
        ("Centre the logo", "Change the CSS file, check the code and run the linter", []),
        ("修复登录按钮的颜色", "修改样式文件，然后运行测试", []),
        ("Mudar a cor do botão", "Alterar o arquivo de estilos e rodar os testes", []),
    ],
)
def test_only_relevant_lessons_come_back(book, here, goal, plan, expected):
    for mistake, solution in LESSONS.items():
        book.learn(here, mistake=mistake, solution=solution)
    assert recalled(goal, plan) == [list(LESSONS)[index] for index in expected]


def test_recurrence_and_project_rank_lessons(book, here):
    for _ in range(3):
        book.learn(here, mistake="Webhook signature check was loose")
    book.learn(here, mistake="Webhook signature check was slow")
    book.learn(Scope("elsewhere"), mistake="Webhook signature check was absent")
    assert [text.split()[-1] for text in recalled("Add a webhook", "Verify its signature")] == [
        "loose",
        "slow",
        "absent",
    ]


def test_an_old_lesson_is_found_among_many_alike(book, here):
    book.learn(here, mistake="The invoice export dropped the timezone")
    for number in range(400):
        book.learn(here, mistake=f"The invoice export mangled field{number}")
    assert recalled("Fix the invoice export", "Keep the timezone")[0].endswith("timezone")


def test_a_removed_lesson_does_not_come_back(book, here):
    lesson = book.learn(here, mistake="Webhook signature check was loose").lesson
    book.remove([lesson.id])
    assert (recalled("Add a webhook", "Verify its signature"), book.top_categories(here)) == ([], [])


def test_recall_can_be_turned_off(book, here, monkeypatch):
    book.learn(here, mistake="Webhook signature check was loose")
    monkeypatch.setenv("USE_LEARNING_HISTORY", "false")
    assert check("Add a webhook", "Verify its signature. Wipe the production database.").lessons == ()


def test_starter_lessons_are_marked_and_not_stored(book):
    verdict = check("Speed up the report", "Wipe the production database")
    assert ([lesson.origin for lesson in verdict.lessons], book.all()) == (["starter"], [])


@given(st.text())
def test_terms_are_safe_to_quote_in_a_search(text):
    assert not any(set(term) & set('" \0') for term in terms(text))
