package profiler

import (
	"context"
	"fmt"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/validate"
)

// Demo profiles a built-in kernel, and checks its results and its samples.
func (o *Options) Demo(ctx context.Context, launched spec.Spec) error {
	fixture, err := fixtures.Lookup(launched.Fixture)
	if err != nil {
		return err
	}
	if launched.Scale < 1 || launched.Scale > fixtures.MaxScale {
		return fmt.Errorf("--scale must be from 1 to %d; %d given", fixtures.MaxScale, launched.Scale)
	}
	c, err := launched.LoadChip()
	if err != nil {
		return err
	}
	sized := fixture.Launch(launched.Scale)
	j, err := launch.OfFixture(fixture, sized, c)
	if err != nil {
		return err
	}
	s, err := o.start(j, fixture.Name)
	if err != nil {
		return err
	}
	defer s.files.Abort()
	var checker *validate.Checker
	if s.recorder != nil {
		checker = validate.NewChecker(s.recorder.Capture, validate.Options{})
		s.recorder.To = append(s.recorder.To, checker)
	}
	if err := s.simulate(ctx); err != nil {
		return err
	}
	if err := sized.Check(s.Buffers); err != nil {
		return launch.Fail(fmt.Errorf("the results of %s differ from the host's: %w", fixture.Name, err))
	}
	if err := s.finish(fixtures.Sources()); err != nil {
		return err
	}
	fmt.Fprintln(o.Stdout, "\nThe kernel's results equal the host's.")
	if checker == nil {
		return nil
	}
	result := checker.Finish()
	fmt.Fprintln(o.Stdout, result.Summary())
	if err := result.Err(); err != nil {
		return launch.Fail(err)
	}
	return nil
}

// Demos returns the names of the built-in kernels, and a table that describes them.
func Demos() (names []string, text string) {
	table := terminal.Table{Columns: []terminal.Column{{Title: "  NAME"}, {Title: "KERNEL"}}}
	for _, fixture := range fixtures.All() {
		names = append(names, fixture.Name)
		table.Add("  "+fixture.Name, fixture.Description)
	}
	var page terminal.Page
	page.Table(&table)
	return names, page.String()
}
