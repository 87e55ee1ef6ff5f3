package chip

// WhatIf times a kernel as if it had been edited. No real chip has any of these, and none changes what is computed.
type WhatIf struct {
	Coalesced     int     `key:"coalesced" unit:"0 or 1" range:"0 1" default:"0" doc:"1 if a scattered load or store touches only as many cache lines as its bytes fill"`
	Converged     int     `key:"converged" unit:"0 or 1" range:"0 1" default:"0" doc:"1 if an instruction costs in proportion to its active lanes"`
	FreeScratch   int     `key:"free_scratch" unit:"0 or 1" range:"0 1" default:"0" doc:"1 if scratch takes no time"`
	NearAtomics   int     `key:"near_atomics" unit:"0 or 1" range:"0 1" default:"0" doc:"1 if a global atomic that returns nothing never leaves its CU"`
	LapsAhead     int     `key:"laps_ahead" unit:"laps" range:"0 8" default:"0" doc:"by which the vector loads of a loop start before their use"`
	FetchDelay    int     `key:"fetch_delay" unit:"cycles" range:"0 100000" default:"0" doc:"added to a miss in the instruction cache, so that a faster L2 can stand for earlier loads alone"`
	SparedVALU    float64 `key:"spared_valu" unit:"share" range:"0 1" default:"0" doc:"of the vector arithmetic, but for transcendentals, that takes no time"`
	SparedLDS     float64 `key:"spared_lds" unit:"share" range:"0 1" default:"0" doc:"of the reads of LDS that take no time"`
	SparedAddress float64 `key:"spared_address" unit:"share" range:"0 1" default:"0" doc:"of the cycles for which a vector access holds the address unit, but for those that its bytes need"`
	SparedLoops   float64 `key:"spared_loops" unit:"share" range:"0 1" default:"0" doc:"of the scalar arithmetic and the branches in loops that take no time"`
}
