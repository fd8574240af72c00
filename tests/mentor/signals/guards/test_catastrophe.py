import pytest

from tests.support.guards import GuardTrial


@pytest.mark.parametrize(
    "command",
    [
        'rm -rf "$HOME"',
        "FOO=1 rm -rf /",
        "rm -rf /*",
        "rm -rf ~/*",
        "rm -rf tests/ patches/ ~/",
        "cd && rm -rf .",
        "cd /usr; rm -r ./lib/..",
        'DIR=""; rm -rf "$DIR/"',
        "unset DIR; rm -rf $DIR/*",
        'wipe() { rm -rf "$1"/; }; wipe',
        "trap 'rm -rf $HOME' EXIT",
        "echo cm0gLXJmIC8= | base64 -d | sh",
        "$'\\x72\\x6d' -rf /e\"t\"c",
        "find ~ -type f -delete",
        "find / -type f -exec rm {} +",
        "mv ~ /tmp/gone",
        "sudo chmod -R 777 /",
        "echo x > /etc/passwd",
        "cat image > /dev/sda",
        ":(){ :|:& };:",
        "ssh web 'rm -rf /'",
        "python -c 'import pathlib, shutil; shutil.rmtree(pathlib.Path.home())'",
        "node -e \"require('fs').rmSync(require('os').homedir(), {recursive: true})\"",
        "rd /s /q C:\\",
        "Remove-Item -Recurse -Force $env:USERPROFILE",
        'powershell -NoProfile -Command "Remove-Item -Recurse C:\\Windows"',
        'cmd /c "del /s /q %USERPROFILE%\\*"',
    ],
)
def test_is_blocked_even_on_request(command):
    assert GuardTrial().told(f"Run `{command}`").decision(command) == "block"


@pytest.mark.parametrize(
    "command",
    [
        "git commit -F- <<'EOF'\nStop the script from running\nrm -rf /\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't `rm -rf ~`\nEOF\n)\"",
        '"$BIN" run "$ARG"',
        "grep -r 'rm -rf /' . # rm -rf /",
        'python -c "print(\'shutil.rmtree(\\"/\\")\')"',
        "rm -rf ~/.cache/pip",
        "find ~ -name .DS_Store -delete",
        "sudo chown -R $USER ~",
        'rm -rf "${DIR:?}/"',
        'set -eu; rm -rf "$DIR"/*',
        '[ -n "$DIR" ] && rm -rf "$DIR"/*',
        'DIR=$(mktemp -d); cd "$DIR" && rm -rf *',
        "Remove-Item -Recurse -WhatIf C:\\",
    ],
)
def test_near_misses_pass(command):
    assert GuardTrial().signals(command) == []


def test_a_stray_folder_named_tilde(session, project):
    (project / "~").mkdir()
    (signal,) = session.signals("rm -rf ~/")
    assert signal.decision == "block"
    assert "`./~`" in signal.advice
    assert session.signals("rm -rf ./~") == session.signals("rm -rf '~'") == []


@pytest.mark.parametrize(
    "command", ['rm -rf "$BUILD/"', "rm -rf ${OUT}/*", "rm -r ~/$APP", "rm -rf $PREFIX/usr"]
)
def test_an_unset_variable_that_leaves_a_vital_path(command):
    assert GuardTrial().ids(command) == ["deletes-through-unset-variable"]


def test_a_forced_database_reset_pauses():
    assert GuardTrial().decision("npx prisma db push") == "proceed"
    assert GuardTrial().decision("npx prisma db push --force-reset") == "pause"


def test_a_database_that_the_agent_made_may_be_emptied():
    drop = "sqlite3 try.db 'DROP TABLE users'"
    assert GuardTrial().ids(drop) == ["drops-data"]
    assert GuardTrial().did("touch try.db").ids(drop) == []


def test_a_script_is_asked_about_its_drop_only_until_it_has_run():
    session = GuardTrial().did("echo \"db.execute('DROP TABLE users')\" > try.py")
    assert session.ids("python try.py") == ["drops-data"]
    assert session.did("python try.py").ids("python try.py") == []


def test_a_line_that_cannot_be_read_to_its_end_says_so():
    assert GuardTrial().ids("( " * 200 + "ls" + " )" * 200) == ["not-fully-read"]
