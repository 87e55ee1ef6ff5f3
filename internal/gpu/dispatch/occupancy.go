package dispatch

import (
	"fmt"

	"github.com/wavesim/wavesim/internal/base/advice"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// Demand is what each workgroup of a launch takes from a compute unit.
type Demand struct {
	Items, WaveSize int
	// VGPRs and SGPRs are for each wave.
	VGPRs, SGPRs int
	LDSBytes     int
	// OneCU keeps the workgroup within one CU of a WGP, as RDNA's CU mode does.
	OneCU bool
}

// Occupancy is how much of a launch one unit can hold.
type Occupancy struct {
	WavesPerSIMD  int
	Groups, Waves int
	// Shares is into how many equal parts the unit falls, each with workgroups of its own.
	Shares int
	// LimitedBy is wave_slots, vgprs, sgprs, lds or workgroups.
	LimitedBy string
}

// Fit returns a demand's occupancy, or says why not even one workgroup fits.
func Fit(c *chip.Chip, d Demand) (Occupancy, error) {
	shares := 1
	if d.OneCU && c.Unit.SIMDs%c.Unit.CUs == 0 {
		shares = c.Unit.CUs
	}
	if d.Items > c.Unit.WorkgroupSize {
		err := fmt.Errorf("a workgroup of %d work-items is more than the %d that %s allows", d.Items, c.Unit.WorkgroupSize, c.Name)
		return Occupancy{}, advice.With(err, "set", "--set unit.workgroup_size changes that")
	}
	if most := min(c.LDS.WorkgroupBytes, c.LDS.Bytes/shares); d.LDSBytes > most {
		err := fmt.Errorf("a workgroup needs %d bytes of LDS, more than the %d that %s allows", d.LDSBytes, most, c.Name)
		return Occupancy{}, advice.With(err, "set", "--set lds.workgroup_bytes and lds.bytes change that")
	}
	waves := (d.Items + d.WaveSize - 1) / d.WaveSize
	passes := max(d.WaveSize/c.Unit.Lanes, 1)
	o := Occupancy{WavesPerSIMD: c.Unit.WaveSlots, Shares: shares, LimitedBy: "wave_slots"}
	limit := func(value *int, to int, by string) {
		if to < *value {
			*value, o.LimitedBy = to, by
		}
	}
	limit(&o.WavesPerSIMD, c.Unit.VGPRs/roundUp(d.VGPRs*passes, c.Unit.VGPRGranule), "vgprs")
	limit(&o.WavesPerSIMD, c.Unit.SGPRs/max(d.SGPRs, 1), "sgprs")
	groups := o.WavesPerSIMD * c.Unit.SIMDs / shares / waves
	if d.LDSBytes > 0 {
		limit(&groups, c.LDS.Bytes/shares/roundUp(d.LDSBytes, c.LDS.Granule), "lds")
	}
	if waves > 1 {
		limit(&groups, c.Unit.Workgroups/shares, "workgroups")
	}
	if groups == 0 {
		return o, fmt.Errorf("a workgroup of %d waves with %d VGPRs and %d SGPRs each does not fit a compute unit of %s, for lack of %s",
			waves, d.VGPRs, d.SGPRs, c.Name, o.LimitedBy)
	}
	o.Groups, o.Waves = groups*shares, groups*shares*waves
	return o, nil
}

func roundUp(n, granule int) int { return (max(n, 1) + granule - 1) / granule * granule }
