version: "2"

run:
  timeout: 10m
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - fatcontext
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - sloglint
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # A bufio.Writer keeps its first error, for Flush to return.
      exclude-functions: [(*bufio.Writer).Write, (*bufio.Writer).WriteString]
    gocognit:
      min-complexity: 25
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    sloglint:
      key-naming-case: snake
      static-msg: true
    thelper:
      test: {begin: false}
      benchmark: {begin: false}
      tb: {begin: false, name: false}
  exclusions:
    presets: [std-error-handling]
    rules:
      # These errors are named for what they are to a user.
      - linters: [errname]
        text: "`(Problem|(file)?Faults?)`"

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/evenkeel-go/evenkeel]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
