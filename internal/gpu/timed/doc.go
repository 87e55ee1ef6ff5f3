// Package timed is the wave scheduler. It runs a dispatch cycle by cycle, and
// decides in each issue slot which waves go on.
//
// # Parts
//
// The model is the kernel's code with its timing on one chip: an op for each
// instruction, with its pipe, its cycles and the earlier instructions that it may
// wait for. A wave's history tells which of those lay on the path that it took.
//
// The dispatcher starts workgroups on units, which are CUs or on RDNA WGPs. It
// knows of each unit only its free resources, and hears of a wave's end a
// little after it, as the hardware's does.
//
// A unit has SIMDs, and a SIMD holds waves. In each slot the SIMD asks package
// arbiter who issues. A wave that cannot compete sleeps until a known cycle, or
// until memory tells it one, so waiting costs the host nothing. A wave's wait
// counters hold the times at which its memory instructions end.
//
// Package memsys times all memory, and package observe takes the events from
// which samples, totals and timelines are made. Neither decides anything here.
//
// # Windows
//
// Units meet only in the shared caches and in the dispatcher, both some 200
// cycles away. So time advances in windows no longer than that, and within one
// the units run independently, on any number of threads. Each sees memory as it
// was plus its own writes, and leaves in its outbox what it has for the rest of
// the chip: requests, writes, ended waves or a fault.
//
// Between windows comes the exchange. It commits the writes and serves the
// requests in a fixed order, so no result depends on the host. A unit whose
// outbox stays empty, and that can get no workgroup, runs many windows at once.
// Its agenda says where it has got to.
//
// # Run-ahead
//
// What an instruction computes takes no simulated time, so the emulator need not
// execute it at the moment it issues. It runs ahead of the scheduler, many
// instructions at a time, and leaves a trace: the branches taken, the cache lines
// and banks touched, and EXEC. The scheduler replays that. A wave's registers
// are thus visited once for many instructions, and often stay in the host's cache.
//
// The emulator stops at a barrier that other waves have yet to reach, and before
// an op that is inTurn: one whose order among other waves' instructions can
// matter, or that reads the clock. Such an op is executed when it issues.
// turns.go says which those are.
//
// # Excerpts
//
// To extrapolate, a run times an Excerpt: some of the workgroups, each with a
// weight, whose waves may skip laps of their loops (skip.go) or be cut short.
//
// # The host's caches
//
// A whole chip's state is larger than the host's caches, and every window visits
// all of it. hostprefetch.go therefore lists what each unit will touch next, and
// loads that in one burst. Nothing there changes a result.
package timed
