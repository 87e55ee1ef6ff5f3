version: "2"
run:
  build-tags: [reference]
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, unconvert, unparam, wastedassign]
  settings:
    misspell:
      ignore-rules: [mantissa]
  exclusions:
    presets: [std-error-handling]
