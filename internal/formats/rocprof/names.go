package rocprof

import (
	"path/filepath"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// The ends of rocprofv3's file names, which follow the run's prefix.
const (
	ResultsSuffix     = "_results.json"
	KernelTraceSuffix = "_kernel_trace.csv"
	AgentInfoSuffix   = "_agent_info.csv"
	CountersSuffix    = "_counter_collection.csv"
	KernelStatsSuffix = "_kernel_stats.csv"
	DomainStatsSuffix = "_domain_stats.csv"
)

const samplesInfix = "_pc_sampling_"

// SamplesSuffix returns the end of the name of a method's sample CSV.
func SamplesSuffix(m record.Method) string { return samplesInfix + m.String() + ".csv" }

// Prefix returns the part of a path that all files of its run share:
// "out/run" for "out/run_results.json.gz". Of a name that rocprofv3 would not
// write, it drops the extension.
func Prefix(path string) string {
	path, _ = cutSuffixFold(path, ".gz")
	for _, suffix := range []string{ResultsSuffix, CountersSuffix, SamplesSuffix(record.Stochastic), SamplesSuffix(record.HostTrap)} {
		if prefix, ok := cutSuffixFold(path, suffix); ok {
			return prefix
		}
	}
	return strings.TrimSuffix(path, filepath.Ext(path))
}

func cutSuffixFold(s, suffix string) (string, bool) {
	if n := len(s) - len(suffix); n >= 0 && strings.EqualFold(s[n:], suffix) {
		return s[:n], true
	}
	return s, false
}
