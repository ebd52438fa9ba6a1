version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, modernize, nilnesserr, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      # These write to buffers, whose errors surface at the final flush, or to stderr.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    rules:
      # Deferred clean-up of what was only read, or is temporary.
      - linters: [errcheck]
        source: '^\s*defer (\w+\.Close\(\)|os\.RemoveAll\(\w+\))$'
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
