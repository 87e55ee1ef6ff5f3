// Package wavesim is the root of a simulator of AMD GPU kernels and their PC
// samples. The command is in cmd/wavesim. The library is packages sim, sampler,
// validate and report.
package wavesim
