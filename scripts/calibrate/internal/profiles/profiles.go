// Package profiles sets published stall profiles beside their simulations.
package profiles

import (
	"strings"

	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

const family = "profiles"

// A Profile is one published launch, which gives a row for each of its figures.
type Profile struct {
	Chip, Name, Source string
	compare            func(*comparison)
}

// ID starts those of the profile's rows.
func (p Profile) ID() string { return p.Chip + "/" + family + "/" + p.Name }

// Compare simulates the launch. shared is the folder of reference material, and
// detail is given the real and simulated shares behind each distance.
func (p Profile) Compare(h *host.Host, shared string, detail func(real, simulated Counts)) results.Rows {
	c := comparison{Host: h, profile: p, shared: shared, detail: detail}
	p.compare(&c)
	return c.rows
}

// A comparison collects the rows of a profile.
type comparison struct {
	*host.Host
	profile Profile
	shared  string
	detail  func(real, simulated Counts)
	rows    results.Rows
}

// warm launches a kernel twice in workgroups of 256, and returns the second launch.
func (c *comparison) warm(name string, groups int, args ...host.Arg) *truth.Dispatch {
	kernel := c.Kernel(name, name)
	c.Launch(kernel, host.Dim{groups}, host.Dim{256}, args...)
	return c.Launch(kernel, host.Dim{groups}, host.Dim{256}, args...)
}

func (c *comparison) figure(name string, unit results.Unit, measured, simulated float64) {
	p := c.profile
	c.rows = append(c.rows, results.Row{
		Chip: p.Chip, Family: family, Name: p.Name + "/" + name, Role: results.Profile,
		Unit: unit, Measured: measured, Simulated: simulated, Source: p.Source,
	})
}

func (c *comparison) distance(name string, real, simulated Counts) {
	c.detail(real.Shares(), simulated.Shares())
	c.figure(name, results.Distance, 0, distance(real, simulated))
}

func (c *comparison) reasons(real Counts, d *truth.Dispatch) {
	c.distance("by_reason", real, ByReason(d))
	c.issued(real.Shares()[truth.Issued], d)
}

func (c *comparison) issued(real float64, d *truth.Dispatch) {
	c.figure("issued", results.Share, real, ByReason(d).Shares()[truth.Issued])
}

// others is the key of what a source does not list.
const others = "others"

// instructions compares counts by an instruction's whole text, or else its mnemonic.
func (c *comparison) instructions(real Counts, d *truth.Dispatch) {
	c.distance("by_instruction", real, regrouped(d, func(in *truth.Instruction, _ string) string {
		mnemonic, _, _ := strings.Cut(in.Text, " ")
		for _, key := range []string{in.Text, mnemonic} {
			if _, listed := real[key]; listed {
				return key
			}
		}
		return others
	}))
}
