// Command calibrate simulates the kernels whose times, rates and stall profiles
// on hardware are published, and says how far off the model is.
//
//	go run ./scripts/calibrate [-only REGEXP] [-role ROLE] [-quick] [-set KEY=VALUE]... [-write docs]
//
// With -write, the rows that were simulated replace those of accuracy.csv, from
// which the tables and the plot are then made. It needs clang-22, ROCm's device
// library in $WAVESIM_DEVICE_LIBS, and the reference material in ../shared.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"slices"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

// Below quickBudget little is saved, and the L2 takes in all that the timed part of a stream writes.
const quickBudget = 10_000_000

// destinations say where rows come from besides the simulator, and where they go.
type destinations struct {
	stored     bool
	merge      []string
	save, docs string
}

func main() {
	log.SetFlags(0)
	c, d := new(calibration), new(destinations)
	flag.StringVar(&c.shared, "shared", "../shared", "the `folder` of reference material")
	flag.StringVar(&c.upstream, "upstream", "", "the `folder` of the kernel files that the table of launches marks with upstream:")
	flag.Func("only", "simulate the rows whose CHIP/FAMILY/NAME matches a `regexp`", func(s string) (err error) {
		c.only, err = regexp.Compile(s)
		return err
	})
	flag.Func("role", fmt.Sprint("simulate the rows of one `role` of ", results.Roles), func(s string) error {
		if c.role = results.Role(s); !slices.Contains(results.Roles, c.role) {
			return errors.New("no such role")
		}
		return nil
	})
	flag.Func("set", "override a chip parameter: `KEY=VALUE`", func(s string) error {
		c.Overrides = append(c.Overrides, s)
		return nil
	})
	flag.Int64Var(&c.Budget, "budget", 0, "extrapolate above so many wave-instructions (default: as wavesim run)")
	quick := flag.Bool("quick", false, fmt.Sprint("the same as -budget ", quickBudget))
	flag.IntVar(&c.Threads, "threads", 0, "host threads for each launch (default: all cores)")
	flag.BoolVar(&c.leaveOut, "leave-out", false, "also run each application at other values of its chip's fitted parameters, to leave each family out in turn")
	flag.BoolVar(&c.verbose, "v", false, "log each launch's counters")
	flag.BoolVar(&d.stored, "stored", false, "simulate nothing: use the rows of -merge and of accuracy.csv")
	flag.Func("merge", "add the rows of a CSV `file`, from -save or from a run outside the project", func(s string) error {
		d.merge = append(d.merge, s)
		return nil
	})
	flag.StringVar(&d.save, "save", "", "write this run's rows to a CSV `file`")
	flag.StringVar(&d.docs, "write", "", "update accuracy.csv, accuracy.md and accuracy.png in a `folder`")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("%q is no flag; choose rows with -only", flag.Arg(0))
	}
	if *quick {
		c.Budget = cmp.Or(c.Budget, quickBudget)
	}
	if err := run(context.Background(), c, d); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, c *calibration, d *destinations) error {
	if d.docs != "" && len(c.Overrides) > 0 {
		return errors.New("the manual describes the chips as they are; with -set, use -save in place of -write")
	}
	if err := c.readCases(); err != nil {
		return err
	}
	rows, err := c.merged(d.merge)
	if err != nil {
		return err
	}
	if !d.stored {
		simulated, err := c.simulate(ctx)
		if err != nil {
			return err
		}
		rows = rows.Updated(simulated)
	}
	if d.save != "" {
		if err := output.Write(d.save, rows.Write); err != nil {
			return err
		}
	}
	if d.docs != "" {
		return c.publish(rows, d.docs)
	}
	if d.stored && d.merge == nil {
		if rows, err = results.Read("docs/accuracy.csv"); err != nil {
			return err
		}
	}
	for _, table := range tables(rows.Where(func(r results.Row) bool { return c.wants(r.ID(), r.Role) })) {
		if !table.Empty() {
			fmt.Println(table.Text)
		}
	}
	return nil
}
