// Command calibrate simulates the kernels whose times and stall profiles on
// hardware are published, and prints how far off the model is.
//
//	go run ./scripts/calibrate [-parts cases,times,profiles] [-all] [-set KEY=VALUE]... [-write docs] [KERNEL...]
//
// It needs clang-22, ROCm's device library in $WAVESIM_DEVICE_LIBS, and the
// reference material in ../shared.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/kernels"
)

// A calibration says what to simulate, and how.
type calibration struct {
	shared, deviceLibs string
	// cases is the table of launches that are left out of the fit.
	cases            string
	overrides, only  []string
	allRows, verbose bool
	budget           int64
	objects          map[string][]byte
}

func main() {
	log.SetFlags(0)
	c := &calibration{deviceLibs: os.Getenv("WAVESIM_DEVICE_LIBS")}
	flag.StringVar(&c.shared, "shared", "../shared", "the folder of reference material")
	flag.StringVar(&c.cases, "cases", "", "the `table` of launches that are left out of the fit (default: that of the reference material)")
	parts := flag.String("parts", "cases,times,profiles", "what to simulate")
	flag.BoolVar(&c.allRows, "all", false, "simulate every measured size, not only the smallest, the median and the largest under 10⁹ wave-instructions")
	flag.BoolVar(&c.verbose, "v", false, "log each launch's counters")
	flag.Int64Var(&c.budget, "budget", 0, "extrapolate above so many wave-instructions (default: as wavesim run)")
	flag.Func("set", "override a chip parameter: `KEY=VALUE`", func(s string) error {
		c.overrides = append(c.overrides, s)
		return nil
	})
	docs := flag.String("write", "", "put the tables and the plot into accuracy.md in this `folder`")
	flag.Parse()
	c.only = flag.Args()
	c.cases = cmp.Or(c.cases, filepath.Join(c.shared, "hardware", "cases", "cases.csv"))
	if err := c.run(context.Background(), strings.Split(*parts, ","), *docs); err != nil {
		log.Fatal(err)
	}
}

func (c *calibration) run(ctx context.Context, parts []string, docs string) error {
	tables := map[string]string{}
	for _, part := range parts {
		if err := c.tabulate(ctx, part, tables, docs); err != nil {
			return err
		}
	}
	if docs != "" {
		return fillIn(filepath.Join(docs, "accuracy.md"), tables)
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		fmt.Println(tables[name])
	}
	return nil
}

// tabulate simulates one part, and adds its tables.
func (c *calibration) tabulate(ctx context.Context, part string, tables map[string]string, docs string) error {
	switch part {
	case "cases":
		all, err := c.caseTimes(ctx)
		tables["cases"], tables["case-scores"] = all.rowTable(), all.scoreTable()
		if err != nil || docs == "" {
			return err
		}
		return output.Write(filepath.Join(docs, "accuracy.png"), all.plot)
	case "times":
		times, err := c.kernelTimes(ctx)
		tables["rows"], tables["scores"] = times.rowTable(), times.scoreTable()
		return err
	case "profiles":
		profiles, err := c.stallProfiles(ctx)
		tables["profiles"] = profileTable(profiles)
		return err
	}
	return fmt.Errorf("-parts takes cases, times and profiles; %q given", part)
}

func (c *calibration) wants(kernel string) bool {
	return len(c.only) == 0 || slices.Contains(c.only, kernel)
}

// job returns a launch as it was measured: after another that warmed the caches.
func (c *calibration) job(ctx context.Context, l kernels.Case) (*launch.Job, error) {
	if c.deviceLibs == "" {
		return nil, errors.New("set WAVESIM_DEVICE_LIBS to the folder of ROCm's device library bitcode")
	}
	if c.objects == nil {
		c.objects = map[string][]byte{}
	}
	var err error
	if c.objects[l.Kernel] == nil {
		if c.objects[l.Kernel], err = kernels.Compile(ctx, l.Kernel, l.Target, c.deviceLibs); err != nil {
			return nil, err
		}
	}
	file, err := kernelfile.Read(l.Kernel, c.objects[l.Kernel], l.Target)
	if err != nil {
		return nil, err
	}
	measured, err := chip.Load(l.Chip)
	if err != nil {
		return nil, err
	}
	j, err := launch.New(file, measured, c.overrides)
	if err != nil {
		return nil, err
	}
	j.Grid, j.Block, j.Warmup, j.Budget, j.SkipResults = l.Grid, l.Block, 1, c.budget, true
	for _, arg := range l.Args {
		j.Args = append(j.Args, argOf(arg))
	}
	return j, nil
}

func argOf(arg kernels.Arg) launch.Arg {
	if arg.Value != nil {
		return launch.Arg{Value: arg.Value}
	}
	return launch.Arg{Size: arg.Bytes, Fill: func(buffer []byte) error {
		if arg.Fill != nil {
			arg.Fill(buffer)
		}
		return nil
	}}
}

// fillIn replaces what stands between <!-- NAME --> and <!-- end --> in a page.
func fillIn(path string, tables map[string]string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page := string(data)
	for name, table := range tables {
		start, end := "<!-- "+name+" -->\n", "<!-- end -->"
		before, rest, _ := strings.Cut(page, start)
		_, after, found := strings.Cut(rest, end)
		if !found {
			return fmt.Errorf("%s has no place for the table %q", path, name)
		}
		page = before + start + table + end + after
	}
	return output.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, page)
		return err
	})
}
