package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// These switches of rocprofv3 ask for what exec always does, or for output that it does not write.
var (
	impliedSwitches = strings.Fields("pc-sampling-beta-enabled kernel-trace marker-trace")
	ignoredSwitches = strings.Fields(`sys-trace runtime-trace hip-trace hip-runtime-trace hip-compiler-trace hsa-trace
		hsa-core-trace hsa-amd-trace hsa-image-trace hsa-finalizer-trace memory-copy-trace memory-allocation-trace
		scratch-memory-trace rccl-trace kokkos-trace rocdecode-trace rocjpeg-trace summary summary-per-domain
		truncate-kernels mangled-kernels kernel-rename group-by-queue output-config disable-signal-handlers`)
	switchLetters = map[string]string{
		"sys-trace": "s", "runtime-trace": "r", "summary": "S", "summary-per-domain": "D", "truncate-kernels": "T", "mangled-kernels": "M",
	}
)

func addRocprofv3Switches(flags *pflag.FlagSet) {
	for _, name := range slices.Concat(impliedSwitches, ignoredSwitches) {
		flags.BoolP(name, switchLetters[name], false, "")
		flags.Lookup(name).Hidden = true
	}
}

func warnOfIgnoredSwitches(cmd *cobra.Command) {
	for _, name := range ignoredSwitches {
		if on, _ := cmd.Flags().GetBool(name); on {
			fmt.Fprintf(cmd.ErrOrStderr(), "wavesim: --%s has no effect here\n", name)
		}
	}
}

// counterNames tells the words after --pmc from a kernel's file or a demo's name.
var counterNames = regexp.MustCompile(`^[a-z0-9]*[A-Z][\w,\[\]]*$`)

// respellRocprofv3 rewrites a call for the flag parser. rocprofv3 lets a switch be
// followed by yes or no, and some flags by several values, as in -f csv json.
func respellRocprofv3(root *cobra.Command, args []string) []string {
	cmd, _, _ := root.Find(args)
	end := slices.Index(args, "--")
	// Without a program after --, a word may be the command's own argument.
	isProgram := cmd.Name() == "exec" && end >= 0
	if end < 0 {
		end = len(args)
	}
	yes, no := strings.Fields("y yes t true on 1"), strings.Fields("n no f false off 0")
	var respelt []string
	var last *pflag.Flag
	values := 0 // that last has had
	for _, arg := range args[:end] {
		word := strings.ToLower(arg)
		switch values++; {
		case strings.HasPrefix(arg, "--"):
			last, values = cmd.Flags().Lookup(arg[2:]), 0
		case strings.HasPrefix(arg, "-"):
			if last, values = nil, 0; len(arg) == 2 {
				last = cmd.Flags().ShorthandLookup(arg[1:])
			}
		case last == nil:
		case values > 1 && last.Name == "pmc" && (isProgram || counterNames.MatchString(arg)):
			arg = "--pmc=" + arg
		case !isProgram:
		case last.Value.Type() == "bool" && values == 1 && slices.Contains(slices.Concat(yes, no), word):
			arg = fmt.Sprintf("--%s=%t", last.Name, slices.Contains(yes, word))
		case values > 1 && (last.Name == "output-format" || last.Name == "kernel-iteration-range"):
			arg = "--" + last.Name + "=" + arg
		}
		respelt = append(respelt, arg)
	}
	return append(respelt, args[end:]...)
}
