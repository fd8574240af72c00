- id: vibe-check-audit
  name: vibe-check audit
  description: Audit an MCP server's source. Nothing is imported or run.
  entry: vibe-check audit --only source --no-save
  language: python
  # Tools and their constants are spread over files, so the whole tree is read each time.
  pass_filenames: false
  require_serial: true
  files: (?i)(\.(py|[cm]?[jt]sx?|go|rs|md|toml|json|ya?ml|txt|mod)|(^|/)\.env[^/]*)$

- id: vibe-check-review
  name: vibe-check review
  description: Find shortcuts, secrets and broken rules in what is staged.
  entry: vibe-check review --staged
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
