name: Vibe Check audit
description: Audit an MCP server's source, its protocol, and whether it really works.
branding:
  icon: check-circle
  color: green

inputs:
  path:
    description: The server's source. Empty to audit only the running server.
    default: .
  run:
    description: The command that starts the server over stdio. It is split into words, and no shell reads it.
  url:
    description: The address of a running streamable HTTP server.
  env:
    description: Variables for `run`, one NAME=VALUE on each line.
  headers:
    description: Headers for `url`, one NAME=VALUE on each line.
  only:
    description: Some of source,protocol,fuzz,reality.
  include-destructive:
    description: Also call tools that are not marked read-only.
    default: "false"
  fail-under:
    description: Fail below this score, of 100.
  baseline:
    description: An earlier JSON report, whose findings are accepted.
  diff-against:
    description: An earlier JSON report, to name what changed in the tools.
  fail-on-breaking-change:
    description: With `diff-against`, fail if callers would break.
    default: "false"
  args:
    description: More flags for `vibe-check audit`, split into words like `run`.

outputs:
  verdict:
    description: pass, warn, fail or inconclusive. Empty if the server could not be reached.
    value: ${{ steps.audit.outputs.verdict }}
  score:
    description: From 0 to 100. Empty if the audit was inconclusive.
    value: ${{ steps.audit.outputs.score }}
  grade:
    description: A, B, C, D or F. Empty if the audit was inconclusive.
    value: ${{ steps.audit.outputs.grade }}
  reports:
    description: A folder with audit.json, audit.md, audit.sarif, junit.xml and badge.svg.
    value: ${{ steps.audit.outputs.reports }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        # The server under audit keeps the job's own Python.
        update-environment: false

    - id: install
      name: Install Vibe Check
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/vibe-check"
        "$PYTHON" -I -m venv "$venv"
        python="$venv/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$venv/Scripts/python"; fi
        "$python" -I -m pip install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: audit
      name: Audit
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        AUDIT_INPUTS: ${{ toJSON(inputs) }}
      run: |
        "$PYTHON" -I -m vibe_check.cli.audit_github
