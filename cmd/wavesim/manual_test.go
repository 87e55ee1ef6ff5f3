package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// notRun lists the commands of the manual that its tests do not run, and why.
// Those of wavesim must still parse.
var notRun = map[string]string{
	`^go (test|generate)|^scripts/test-reference$`: "it runs tests or generators, as .ci/run does",
	`^(go install github|git config|go env -w)`:    "TestInstallFromAGitURL does the same with a local repository",
	`^scripts/release`:                             "TestInstallFromAnArchive builds one platform; all six take many minutes",
	`go run \./scripts/benchmark|^scripts/fuzz`:    "it measures for minutes",
	`go run \./scripts/uneven scripts/`:            "it takes 12 minutes; the next command runs a part of it",
	`go run \./scripts/advice`:                     "it measures for minutes, and TestFindingsOfPairs runs some of its pairs",
	`go run \./scripts/calibrate`:                  "it rewrites the manual; the reference test beside it checks the figures",
	`^scripts/build-fixtures$|scripts/isa-table$`:  "it rewrites committed files, which the tests of fixtures and isa compare with LLVM",
	`^scripts/draw-pictures$`:                      ".ci/run does the same",
	`^rocprof-compute `:                            "AMD's analyzer is in no package that CI can install",
	`^micromamba |^scripts/lint-python$`:           ".ci/run does the same",
	`sbatch`:                                       "it needs a cluster; TestDatasetIsTheSameHoweverItIsRun submits such a script to one",
	`^wavesim demo gemm --scale 16 --every-wave`:   "it is the method of a measurement, and writes 1.2 GB",
	` (NAME|FILE|DIR|COMMAND)$`:                    "it has a placeholder",
}

var (
	// needsTools matches what takes more than the wavesim binary.
	needsTools = regexp.MustCompile(`(?m)^(clang|go |scripts/|python3|wavesim exec|\S*bin/wavesim)|\bapp(\b|_)|saxpy\.hip|triton-out`)
	simulates  = regexp.MustCompile(`^wavesim (demo|sweep|dataset)`)
	// blocks are fenced, or indented after an empty line, or a command within a sentence.
	blocks = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```|\n\n((?:    [^\n]*\n)+)|`((?:wavesim [a-z]+|go|python3|scripts/[a-z-]+) [^`\n]+|scripts/[a-z-]+)`")
)

// A page of the manual is a Markdown file or a command's help. Its examples run in order, in one folder.
type page struct {
	name     string
	examples []example
}

// An example is a shell command, or the text of a fenced block.
type example struct {
	language, text string
	output         string // what the page shows of it
}

func manual(t *testing.T) (pages []page) {
	paths, _ := filepath.Glob(filepath.Join(checkout, "docs/*.md"))
	for _, path := range append(paths, filepath.Join(checkout, "README.md")) {
		p := page{name: filepath.Base(path)}
		for _, match := range blocks.FindAllStringSubmatch(string(contents(t, path)), -1) {
			if match[1] != "" {
				p.examples = append(p.examples, example{language: match[1], text: match[2]})
			}
			p.examples = append(p.examples, shellCommands(match[3]+match[4])...)
		}
		pages = append(pages, p)
	}
	for _, cmd := range commandsBelow(rootCommand()) {
		pages = append(pages, page{cmd.CommandPath() + " --help", shellCommands(cmd.Example)})
	}
	return pages
}

// shellCommands takes the line after one that starts with "$ " for its output.
func shellCommands(block string) (commands []example) {
	prompted := false
	for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", "")) {
		line, _, _ = strings.Cut(strings.Join(strings.Fields(line), " "), " #")
		if prompted {
			commands[len(commands)-1].output, prompted = line+"\n", false
			continue
		}
		line, prompted = strings.CutPrefix(line, "$ ")
		commands = append(commands, example{language: "sh", text: line})
	}
	return commands
}

func (e example) excuse() (pattern string) {
	for pattern := range notRun {
		if e.language == "sh" && regexp.MustCompile(pattern).MatchString(e.text) {
			return pattern
		}
	}
	return ""
}

func (e example) needsTools() bool { return e.language == "python" || needsTools.MatchString(e.text) }

// tomlCommands run the file that a page shows.
var tomlCommands = map[string]string{
	"timing-model.md":  "wavesim demo saxpy --scale 1 --chip shown.toml",
	"stall-reasons.md": "cp shown.toml mine.toml && wavesim validate out --rules mine.toml",
	"what-if.md":       "wavesim sweep shown.toml -d shown --shard 0/6",
	"datasets.md":      "wavesim dataset shown.toml -d shown --shard 0/500",
}

// goSources hold the Go code that a page shows, and so compile and run it.
var goSources = map[string]string{"running.md": "sim/example_test.go", "emulator.md": "internal/emu/integer.go"}

func bash(t *testing.T, dir string, env []string, script string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, slices.Concat(os.Environ(), []string{"EDITOR=true"}, env), &stderr
	out, err := cmd.Output()
	if err != nil || strings.Contains(string(out)+stderr.String(), "\x1b") || strings.Contains(stderr.String(), "\r") {
		t.Fatalf("%s: %v (or it drew colours or a bar off a terminal)\n%s%s", script, err, out, &stderr)
	}
	return string(out)
}

// scenery returns a folder that looks like the checkout, with the files that some scripts of testdata/manual make.
func scenery(t *testing.T, scripts ...string) string {
	dir := t.TempDir()
	bash(t, dir, []string{"ROOT=" + checkout}, `ln -s "$ROOT"/{go.mod,go.sum,arbiter,cmd,fixtures,internal,report,sampler,scripts,sim,validate} .`)
	for _, name := range scripts {
		bash(t, dir, nil, "source cmd/wavesim/testdata/manual/"+name)
	}
	return dir
}

func (p page) run(t *testing.T, scenery string, env []string) {
	dir := t.TempDir()
	bash(t, scenery, []string{"TO=" + dir}, `cp -RP . "$TO"`)
	for _, e := range p.examples {
		switch e.language {
		case "sh":
			if out := bash(t, dir, env, e.text); e.output != "" && out != e.output {
				t.Errorf("%s prints %q, and the page shows %q", e.text, out, e.output)
			}
		case "toml":
			if tomlCommands[p.name] == "" {
				t.Fatalf("no command runs\n%s", e.text)
			}
			check(t, os.WriteFile(filepath.Join(dir, "shown.toml"), []byte(e.text), 0o666))
			bash(t, dir, env, tomlCommands[p.name]+" 2>log || { cat log; exit 1; }; ! grep 'failed:' log")
		case "python":
			bash(t, dir, append(env, "CODE="+e.text), `"$WAVESIM_PYTHON" -c "$CODE"`)
		case "go":
			if source := string(contents(t, filepath.Join(checkout, goSources[p.name]))); !strings.Contains(strings.ReplaceAll(source, "\n\t", "\n"), e.text) {
				t.Errorf("%s does not hold\n%s", goSources[p.name], e.text)
			}
		case "text", "c": // a diagram, a line of a table, a declaration
		default:
			t.Errorf("cannot run a block of %s", e.language)
		}
	}
}

// runManual runs those examples of each page that are wanted and have no excuse. A simulation that help repeats from a page runs once.
func runManual(t *testing.T, scenery string, env []string, wanted func(example) bool) {
	seen := map[string]bool{}
	for _, p := range manual(t) {
		p.examples = slices.DeleteFunc(p.examples, func(e example) bool {
			repeats := seen[e.text] && strings.HasSuffix(p.name, "--help") && simulates.MatchString(e.text)
			seen[e.text] = true
			return repeats || e.excuse() != "" || !wanted(e)
		})
		if len(p.examples) > 0 {
			t.Run(p.name, func(t *testing.T) {
				t.Parallel()
				p.run(t, scenery, env)
			})
		}
	}
}

// TestManualWithTools runs the rest.
func TestManual(t *testing.T) {
	runManual(t, scenery(t, "scenery.sh"), nil, func(e example) bool { return !e.needsTools() })
}

func TestWhatIsNotRunStillParses(t *testing.T) {
	used := map[string]bool{}
	for _, p := range manual(t) {
		for _, e := range p.examples {
			if e.excuse() == "" {
				continue
			}
			used[e.excuse()] = true
			t.Logf("%s: %s is not run: %s", p.name, e.text, notRun[e.excuse()])
			if call, _, _ := strings.Cut(e.text, " && "); strings.HasPrefix(call, "wavesim ") {
				printed(t, append(strings.Fields(call)[1:], "--help")...)
			}
		}
	}
	for pattern := range notRun {
		if !used[pattern] {
			t.Errorf("no command matches %s", pattern)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range commandsBelow(rootCommand()) {
		help := string(printed(t, append(strings.Fields(cmd.CommandPath())[1:], "--help")...))
		if _, examples, _ := strings.Cut(help, "\nExamples:\n"); !strings.Contains(cmd.Example, cmd.CommandPath()) || !strings.HasPrefix(examples, cmd.Example) {
			t.Errorf("the help of %s shows no call of it", cmd.CommandPath())
		}
	}
}

func TestLinksOfTheManualLeadSomewhere(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(checkout, "docs/*.md"))
	for _, path := range append(paths, filepath.Join(checkout, "README.md")) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+\.[a-z]+)(?:#([\w-]+))?\)`).FindAllStringSubmatch(string(contents(t, path)), -1) {
			target := strings.ToLower(string(contents(t, filepath.Join(filepath.Dir(path), link[1]))))
			if link[2] != "" && !strings.Contains(strings.ReplaceAll(target, " ", "-"), "#-"+link[2]+"\n") {
				t.Errorf("%s: %s has no heading %s", path, link[1], link[2])
			}
		}
	}
}
