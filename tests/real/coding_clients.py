"""How to point each real CLI at a scripted model, and what it calls its tools."""

import json
import os
import shlex
import subprocess

import httpx2

from tests.real.scripted_model import Turn
from tests.support.hooks import wait_for
from tests.support.isolation import NODE_BIN, NPM_ROOT

SERVER = "vibe-check-mcp"
NODE, PACKAGES = NODE_BIN / "node", NPM_ROOT / "node_modules"


class CodingClient:
    sign_of_server = "Vibe Check is a mentor"

    def __init__(self, home, project):
        self.home, self.project = home, project

    def configure(self):
        """Write the settings that a user would have had before installing."""

    def run(self, model, prompt):
        return self.call(*self.arguments(model.url, prompt), url=model.url)

    def call(self, *arguments, url=""):
        done = subprocess.run(
            [*self.program, *arguments],
            env=self.environment(url),
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def environment(self, url):
        scratch = self.home.with_name("tmp")
        scratch.mkdir(exist_ok=True)
        path = f"{NODE_BIN}{os.pathsep}{os.environ['PATH']}"
        return {**os.environ, "PATH": path, "TMPDIR": str(scratch), **self.variables(url)}


class ClaudeCode(CodingClient):
    name = "claude-code"
    # The package's launcher for an installation that ran no scripts.
    program = (NODE, PACKAGES / "@anthropic-ai/claude-code/cli-wrapper.cjs")

    def variables(self, url):
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", **dict.fromkeys(quiet, "1")}

    def arguments(self, url, prompt):
        allowed = f"Bash,Read,Edit,Write,mcp__{SERVER},mcp__plugin_vibe-check_mentor"
        return ["-p", prompt, "--permission-mode", "manual", "--allowedTools", allowed]

    def shell(self, command, folder=None):
        line = f"(cd {shlex.quote(folder)} && {command})" if folder else command
        return Turn(tool="Bash", arguments={"command": line})

    def create(self, path, line):
        return Turn(tool="Write", arguments={"file_path": str(self.project / path), "content": f"{line}\n"})

    def mcp(self, tool, **arguments):
        return Turn(tool=f"mcp__{SERVER}__{tool}", arguments=arguments)

    def delegate(self, task):
        arguments = {"description": "Help", "prompt": task, "run_in_background": False}
        return Turn(tool="Agent", arguments={**arguments, "subagent_type": "general-purpose"})


class Codex(CodingClient):
    name = "codex"
    program = (NODE, PACKAGES / ".bin/codex")

    # Codex's flag for unattended runs of one's own hooks. A user trusts them in /hooks instead.
    trust = ("--dangerously-bypass-hook-trust",)

    def configure(self):
        (self.home / ".codex").mkdir()
        (self.home / ".codex" / "config.toml").write_text(
            'model = "gpt-5.5"\ncheck_for_update_on_startup = false\n'
            "[analytics]\nenabled = false\n[feedback]\nenabled = false\n"
            "[features]\napps = false\n"
        )

    def variables(self, url):
        return {"SCRIPTED_KEY": "dummy"}

    def arguments(self, url, prompt):
        provider = f'{{name="scripted", base_url="{url}/v1", env_key="SCRIPTED_KEY", wire_api="responses"}}'
        return [
            "exec",
            "-c",
            f"model_providers.scripted={provider}",
            "-c",
            'model_provider="scripted"',
            "-s",
            "workspace-write",
            *self.trust,
            prompt,
        ]

    def shell(self, command, folder=None):
        workdir = str(self.project / (folder or ""))
        return Turn(tool="exec_command", arguments={"cmd": command, "workdir": workdir, "login": False})

    def create(self, path, line):
        return Turn(
            tool="apply_patch", arguments=f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"
        )

    def mcp(self, tool, **arguments):
        return Turn(tool=tool, namespace="mcp__" + SERVER.replace("-", "_"), arguments=arguments)


class Gemini(CodingClient):
    name = "gemini"
    program = (NODE, PACKAGES / ".bin/gemini")

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (self.home / ".gemini").mkdir()
        (self.home / ".gemini" / "settings.json").write_text(json.dumps(settings))

    def variables(self, url):
        return {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def arguments(self, url, prompt):
        return ["-m", "gemini-2.5-pro", "-p", prompt, "--approval-mode", "yolo"]

    def shell(self, command, folder=None):
        directory = {"dir_path": folder} if folder else {}
        return Turn(tool="run_shell_command", arguments={"command": command, **directory})

    def create(self, path, line):
        return Turn(tool="write_file", arguments={"file_path": path, "content": f"{line}\n"})

    def mcp(self, tool, **arguments):
        return Turn(tool=f"mcp_{SERVER}_{tool}", arguments=arguments)


class Copilot(CodingClient):
    name = "copilot"
    sign_of_server = f"{SERVER}-vibe_check"
    program = (NODE, PACKAGES / ".bin/copilot")

    def variables(self, url):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "scripted",
        }

    def arguments(self, url, prompt):
        return ["-p", prompt, "--allow-all", "--no-auto-update"]

    def shell(self, command, folder=None):
        line = f"(cd {shlex.quote(folder)} && {command})" if folder else command
        return Turn(tool="bash", arguments={"command": line, "description": "A step"})

    def create(self, path, line):
        return Turn(tool="create", arguments={"path": str(self.project / path), "file_text": f"{line}\n"})

    def mcp(self, tool, **arguments):
        return Turn(tool=f"{SERVER}-{tool}", arguments=arguments)

    def delegate(self, task):
        arguments = {"name": "helper", "description": "Help", "prompt": task, "agent_type": "general-purpose"}
        return Turn(tool="task", arguments=arguments)


class OpenCode(CodingClient):
    name = "opencode"

    @property
    def program(self):
        """The package's own launcher needs an installation that ran scripts."""
        return (min(PACKAGES.glob("opencode-linux-*/bin/opencode"), key=lambda path: len(str(path))),)

    def variables(self, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"scripted": {"limit": {"context": 200_000, "output": 8_000}}},
        }
        config = {"provider": {"scripted": provider}, "model": "scripted/scripted", "permission": "allow"}
        quiet = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            # It fetches a package for plugins to use, which ours does not need.
            "npm_config_offline": "true",
            "PWD": str(self.project),
            **{f"OPENCODE_DISABLE_{name}": "true" for name in quiet},
        }

    def run(self, model, prompt):
        """Through its server, as its interface does: a bare `opencode run` exits before a stop is held."""
        with subprocess.Popen(
            [*self.program, "serve"],
            env=self.environment(model.url),
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                address = next(line.split()[-1] for line in server.stdout if "http://127.0.0.1" in line)
                output = self.call("run", "--attach", address, prompt, url=model.url)
                wait_for(lambda: len(model.requests) >= len(model.turns), seconds=120)
                wait_for(lambda: not httpx2.get(f"{address}/session/status", timeout=60).json(), pause=0.3)
                return output
            finally:
                server.kill()

    def shell(self, command, folder=None):
        directory = {"workdir": str(self.project / folder)} if folder else {}
        return Turn(tool="bash", arguments={"command": command, "description": "A step", **directory})

    def create(self, path, line):
        return Turn(tool="write", arguments={"filePath": str(self.project / path), "content": f"{line}\n"})

    def mcp(self, tool, **arguments):
        return Turn(tool=f"{SERVER}_{tool}", arguments=arguments)

    def delegate(self, task):
        return Turn(
            tool="task", arguments={"description": "Help", "prompt": task, "subagent_type": "general"}
        )
