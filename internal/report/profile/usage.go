package profile

import "github.com/wavesim/wavesim/sampler/truth"

// addUsage adds a simulated dispatch to the kernel's Usage. Amounts are summed, and means are weighted by time.
func (k *Kernel) addUsage(s *truth.Summary) {
	u, c := &k.Usage, &s.Counters
	if u.Memory == nil {
		u.Memory, u.Utilisation = map[string]truth.Traffic{}, map[string]float64{}
	}
	k.Cycles, k.WaveInstructions = k.Cycles+s.Cycles, k.WaveInstructions+s.WaveInstructions
	blend := func(mean, value float64) float64 { return mean + (value-mean)*Ratio(s.Cycles, k.Cycles) }
	for unit, busy := range c.Utilisation {
		u.Utilisation[unit] = blend(u.Utilisation[unit], busy)
	}
	u.Occupancy.Achieved = blend(u.Occupancy.Achieved, c.Occupancy.Achieved)
	u.Occupancy.MeanWaveCount = blend(u.Occupancy.MeanWaveCount, c.Occupancy.MeanWaveCount)
	if o := &u.Occupancy; k.Simulation == s { // these go with the shape of the longest
		o.Slots, o.Possible, o.LimitedBy, o.Balance = c.Occupancy.Slots, c.Occupancy.Possible, c.Occupancy.LimitedBy, c.Occupancy.Balance
	}
	for level, traffic := range c.Memory {
		sum := u.Memory[level]
		sum.Add(traffic)
		u.Memory[level] = sum
	}
	u.LDSCycles, u.BankConflictCycles = u.LDSCycles+c.LDSCycles, u.BankConflictCycles+c.BankConflictCycles
	if s.Cold {
		k.ColdDispatches++
	}
}

// CountsLanes reports whether the simulator has counted every instruction's lanes. Earlier releases, which had no events, did not.
func (k *Kernel) CountsLanes() bool {
	return k.Simulation != nil && k.Simulation.Counters.Events != nil
}

// ActiveLanes returns the mean number of lanes with which an instruction ran, or 0 if that is unknown.
func (k *Kernel) ActiveLanes(inst *Instruction) float64 {
	if !k.CountsLanes() || inst.Executed == 0 {
		return inst.MeanLanes()
	}
	return max(float64(k.WaveSize)-Ratio(inst.Waste.IdleLanes, inst.Executed), 0)
}

// Nanoseconds returns the time of all kernels, or 0 if that of any is unknown.
func (p *Profile) Nanoseconds() (total uint64) {
	for _, k := range p.Kernels {
		if total += k.Nanoseconds; k.Nanoseconds == 0 {
			return 0
		}
	}
	return total
}
