package main

import (
	"cmp"
	"runtime/debug"
)

// version is set by scripts/release.
var version string

// buildVersion is the release's version, or else the one that the go command recorded.
func buildVersion() string {
	recorded := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return cmp.Or(version, recorded, "(devel)")
}
