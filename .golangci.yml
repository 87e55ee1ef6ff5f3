version: "2"
run:
  build-tags: [reference]
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, unconvert, unparam, wastedassign]
  settings:
    errcheck:
      # Their first error comes back from Flush.
      exclude-functions: ["(*bufio.Writer).Write", "(*bufio.Writer).WriteString", "(*bufio.Writer).WriteByte"]
    misspell:
      ignore-rules: [rela, mantissa]
  exclusions:
    presets: [std-error-handling]
