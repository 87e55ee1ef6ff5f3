package results

import (
	"maps"
	"slices"
	"strings"
)

// LeftOut returns each application as it is predicted when its chip's fitted
// parameters are set again without its family. Each may take any value that was
// tried, and a time is taken to change by the product of their single effects.
// The rows of one chip must have the same variants. If a chip has no other
// family, each parameter takes the first value that was tried in its place.
func (rows Rows) LeftOut() (predicted Rows) {
	applications := rows.As(Application)
	for _, chip := range applications.chips() {
		own := applications.On(chip)
		// What runs outside has no variants, and takes no part in the fit.
		fitted := own.Where(func(r Row) bool { return !r.Outside })
		for _, family := range own.families() {
			others := fitted.Where(func(r Row) bool { return r.Family != family })
			chosen := others.fit()
			if len(others) == 0 {
				chosen = fitted.unfitted()
			}
			predicted = append(predicted, own.of(family).with(chosen)...)
		}
	}
	return predicted
}

// A choice holds the setting of each parameter that is not as in the chip's file.
type choice map[string]string

func (rows Rows) unfitted() choice {
	first := choice{}
	for _, r := range rows {
		for _, v := range slices.Backward(r.Variants) {
			key, _, _ := strings.Cut(v.Setting, "=")
			first[key] = v.Setting
		}
	}
	return first
}

// fit changes one parameter at a time for as long as that lowers the mean error.
func (rows Rows) fit() choice {
	best, least := choice{}, rows.Score().Mean
	for improved := len(rows) > 0; improved; {
		improved = false
		for _, v := range rows[0].Variants {
			key, _, _ := strings.Cut(v.Setting, "=")
			for _, value := range []string{v.Setting, ""} {
				tried := maps.Clone(best)
				tried[key] = value
				if mean := rows.with(tried).Score().Mean; mean < least {
					best, least, improved = tried, mean, true
				}
			}
		}
	}
	return best
}

func (rows Rows) with(c choice) Rows {
	changed := slices.Clone(rows)
	for i, r := range rows {
		for _, v := range r.Variants {
			if key, _, _ := strings.Cut(v.Setting, "="); c[key] == v.Setting {
				changed[i].Simulated *= v.Simulated / r.Simulated
			}
		}
	}
	return changed
}
