package main

import (
	"strings"
	"testing"
)

// The spellings are those that the argument parser of rocprofv3 takes.
func TestRocprofv3CommandLines(t *testing.T) {
	for line, want := range map[string]map[string]string{
		"--selected-regions NO --kernel-trace y -s -T off":                   {"selected-regions": "false", "kernel-trace": "true", "sys-trace": "true", "truncate-kernels": "false"},
		"--kernel-iteration-range [2] 4-5 --pc-sampling-beta-enabled 1":      {"kernel-iteration-range": "2-2,4-5", "pc-sampling-beta-enabled": "true"},
		"-f CSV parquet -o on --hsa-core-trace --output-format arrow -d out": {"output-format": "[CSV,parquet,arrow]", "output-file": "on"},
	} {
		root := rootCommand()
		cmd, args, err := root.Find(respellRocprofv3(root, strings.Fields("exec "+line+" -- ./app --stats 0")))
		check(t, err)
		check(t, cmd.ParseFlags(args))
		for name, value := range want {
			if got := cmd.Flags().Lookup(name).Value.String(); got != value {
				t.Errorf("%s: --%s is %s, want %s", line, name, got, value)
			}
		}
		if got := strings.Join(cmd.Flags().Args(), " "); got != "./app --stats 0" {
			t.Errorf("%s: the program is %s", line, got)
		}
	}
}
