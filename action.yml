name: Vibe Check
description: Audit an MCP server, or review a branch for shortcuts, secrets and broken rules.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: audit or review. `base`, `request` and `message` are for a review, and the rest for an audit.
    default: audit
  base:
    description: The commit to compare with. By default a pull request's base, or the commit before a push.
  request:
    description: What was asked for, such as an issue's text.
  message:
    description: What was said of the work, such as the pull request's description.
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
      if: inputs.command != 'review'
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        AUDIT_INPUTS: ${{ toJSON(inputs) }}
      run: |
        "$PYTHON" -I -m vibe_check.cli.audit_github

    - name: Review
      if: inputs.command == 'review'
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        BASE: >-
          ${{ inputs.base || github.event.pull_request.base.sha || (!github.event.created && github.event.before)
          || format('origin/{0}', github.event.repository.default_branch) }}
        REQUEST: ${{ inputs.request }}
        MESSAGE: ${{ inputs.message }}
      run: |
        "$PYTHON" -I -m vibe_check review --annotations --base="$BASE" --request="$REQUEST" --message="$MESSAGE"
