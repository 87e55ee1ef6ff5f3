package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

// refitStep is how far either way a fit without one family may move a parameter.
const refitStep = 1.15

// otherFits returns the other values, as KEY=VALUE, that a chip's fitted parameters might have been given.
func otherFits(name string) (settings []string, err error) {
	c, err := chip.Load(name)
	if err != nil {
		return nil, err
	}
	for _, p := range c.Parameters() {
		// Those of the matrix pipes are fitted to published binaries, and no application uses the pipes. Sampling changes no time.
		if p.Origin != chip.Fitted || strings.HasPrefix(p.Key, "matrix.") || strings.HasPrefix(p.Key, "sampling.") {
			continue
		}
		for _, value := range neighbours(p) {
			setting := p.Key + "=" + value
			if _, err := c.With(setting); err == nil {
				settings = append(settings, setting)
			}
		}
	}
	return settings, nil
}

// neighbours may be out of a parameter's range. The first is its value with no fit at all.
func neighbours(p chip.Parameter) []string {
	switch {
	case p.Choice != "":
		return slices.DeleteFunc(strings.Split(p.Unit, " or "), func(choice string) bool { return choice == p.Choice })
	case p.Default == "0" && p.Value != 0, p.Value == 1:
		return []string{"0"} // the fit switched a mechanism on
	}
	lower, higher := p.Value/refitStep, p.Value*refitStep
	if p.Value == math.Trunc(p.Value) {
		lower, higher = min(math.Round(lower), p.Value-1), max(math.Round(higher), p.Value+1)
	}
	return []string{strconv.FormatFloat(lower, 'f', -1, 32), strconv.FormatFloat(higher, 'f', -1, 32)}
}

// leftOut returns the applications with each family left out of the fit in turn.
func leftOut(rows results.Rows) (results.Rows, error) {
	needed := map[string][]string{}
	for _, r := range rows.As(results.Application) {
		if r.Outside {
			continue
		}
		if _, known := needed[r.Chip]; !known {
			settings, err := otherFits(r.Chip)
			if err != nil {
				return nil, err
			}
			needed[r.Chip] = settings
		}
		if !slices.EqualFunc(r.Variants, needed[r.Chip], func(v results.Variant, setting string) bool { return v.Setting == setting }) {
			return nil, fmt.Errorf("%s has not been run with -leave-out at the present values of its chip's fitted parameters", r.ID())
		}
	}
	return rows.LeftOut(), nil
}
