package main

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/spec"
)

//go:embed *.hip compile.py triton
var sources embed.FS

// tolerance is how far a predicted gain may lie from the edited kernel's.
const tolerance = 0.25

// A pair is a kernel and one edit to it.
type pair struct {
	// name is that of the kernel in the set's HIP file, unless there is a Triton file.
	name, triton string
	// kind is the finding that advises the edit, and lines hold a text of each line that it may name:
	// those whose cost the edit changes. An edit to the launch or to a declaration has none.
	kind  string
	lines []string
	// setup makes the first kernel from a file that several share, and edit the second from that. Each holds old and new texts in turn.
	setup, edit []string
	// launch has the grid, the block and the arguments. relaunch, if set, has the second kernel's grid and block.
	launch, relaunch string
	warmup           int
}

// A set is pairs whose HIP kernels share a file, which is compiled once as it is and once with all edits.
type set struct {
	hip   string
	pairs []pair
}

func replace(text string, changes []string) (string, error) {
	for change := range slices.Chunk(changes, 2) {
		if n := strings.Count(text, change[0]); n != 1 {
			return "", fmt.Errorf("%q stands %d times in the source", change[0], n)
		}
		text = strings.Replace(text, change[0], change[1], 1)
	}
	return text, nil
}

// A bench builds and runs a set in a temporary folder.
type bench struct {
	set
	dir    string
	loader spec.Loader
}

// source returns a pair's first or second source, and the path of the file to run.
func (b *bench) source(ctx context.Context, p *pair, edited bool) (text, file string, err error) {
	name, folder, changes := b.hip, filepath.Join(b.dir, fmt.Sprint(edited)), p.setup
	if p.triton != "" {
		name, folder = path.Join("triton", p.triton), filepath.Join(folder, p.name)
	}
	for _, other := range b.pairs {
		if edited && (other.name == p.name || other.triton+p.triton == "") {
			changes = slices.Concat(changes, other.edit)
		}
	}
	data, err := sources.ReadFile(name)
	if err == nil {
		text, err = replace(string(data), changes)
	}
	file = filepath.Join(folder, path.Base(name))
	if err = cmp.Or(err, os.MkdirAll(folder, 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil || p.triton == "" {
		return text, file, err
	}
	compiler, _ := sources.ReadFile("compile.py") // it is embedded
	cmd := exec.CommandContext(ctx, cmp.Or(os.Getenv("WAVESIM_PYTHON"), "python3"), "-c", string(compiler), file, folder)
	if messages, err := cmd.CombinedOutput(); err != nil {
		return "", "", fmt.Errorf("%w\n%s", err, messages)
	}
	return text, filepath.Join(folder, "kernel.hsaco"), nil
}

func (b *bench) job(ctx context.Context, p *pair, edited bool) (j *launch.Job, text string, err error) {
	words := strings.Fields(p.launch)
	if edited {
		copy(words, strings.Fields(p.relaunch))
	}
	s := spec.Spec{Chip: spec.DefaultChip, Overrides: slice, Args: words[2:], Warmup: p.warmup}
	if text, s.File, err = b.source(ctx, p, edited); err != nil {
		return nil, "", err
	}
	settings := []spec.Setting{{Key: "grid", Value: words[0]}}
	if p.triton == "" { // Triton's file gives its block
		settings = append(settings, spec.Setting{Key: "block", Value: words[1]}, spec.Setting{Key: "kernel", Value: p.name})
	}
	j, err = b.loader.Job(ctx, s, settings...)
	return j, text, err
}

// namesLine reports whether a finding's place is one that the pair allows.
func (p *pair) namesLine(place, text string) bool {
	if p.lines == nil {
		return place == ""
	}
	for i, line := range strings.Split(text, "\n") {
		if strings.HasSuffix(place, fmt.Sprint(":", i+1)) {
			return slices.ContainsFunc(p.lines, func(part string) bool { return strings.Contains(line, part) })
		}
	}
	return false
}

// judge returns the cells that set the first finding against the edit, and whether it is right.
func (p *pair) judge(findings []finding, text string, actual float64) (cells []string, right bool) {
	if len(findings) == 0 {
		return []string{"none", "", "no finding"}, false
	}
	f, verdict := findings[0], "right"
	switch {
	case f.ID != p.kind:
		verdict = "other kind"
	case !p.namesLine(f.Place, text):
		verdict = "other line"
	case math.Abs(f.SpeedUp/actual-1) > tolerance:
		verdict = "other gain"
	}
	return []string{f.ID, fmt.Sprintf("%.2f", f.SpeedUp), verdict}, verdict == "right"
}

// comparePairs prints how each pair's first finding fares, with what-if runs and without.
func comparePairs(ctx context.Context, s set, only string, verbose bool) error {
	dir, err := os.MkdirTemp("", "wavesim-advice-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{set: s, dir: dir}
	var t terminal.Table
	for _, title := range []string{"pair", "gain", "with --what-if", "gain", "is", "without", "gain", "is"} {
		t.Columns = append(t.Columns, terminal.Column{Title: title})
	}
	var right [2]int
	for _, p := range s.pairs {
		if only != "" && !slices.Contains(strings.Split(only, ","), p.name) {
			continue
		}
		row, err := b.compare(ctx, &p, &right, verbose)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		t.Add(row...)
	}
	var page terminal.Page
	page.Table(&t)
	fmt.Printf("%s\nOf %d, the first finding is right in %d with --what-if, and in %d without.\n", page.String(), t.Len(), right[0], right[1])
	return nil
}

func (b *bench) compare(ctx context.Context, p *pair, right *[2]int, verbose bool) ([]string, error) {
	first, text, err := b.job(ctx, p, false)
	if err != nil {
		return nil, err
	}
	a, err := advise(ctx, first, verbose)
	if err != nil {
		return nil, err
	}
	second, _, err := b.job(ctx, p, true)
	if err != nil {
		return nil, err
	}
	edited, err := second.Run(ctx)
	if err != nil {
		return nil, err
	}
	actual := float64(a.ranking.TimeNS) / float64(edited.TimeNS)
	row := []string{p.name, fmt.Sprintf("%.2f", actual)}
	for i, findings := range [][]finding{a.tried, a.estimated} {
		cells, isRight := p.judge(findings, text, actual)
		if row = append(row, cells...); isRight {
			right[i]++
		}
	}
	return row, nil
}
