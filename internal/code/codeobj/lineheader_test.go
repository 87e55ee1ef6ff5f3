package codeobj

import (
	"fmt"
	"slices"
	"testing"
)

// version5Header returns the start of a line table with two directories and a file in each.
func version5Header(build, directory, name string) []byte {
	const start = "\x00\x00\x00\x00\x05\x00\x08\x00\x00\x00\x00\x00\x01\x01\x01\xfb\x0e\x01"
	const directories, files = "\x01\x01\x08\x02", "\x02\x01\x08\x02\x0f\x02"
	return fmt.Appendf(nil, start+directories+"%s\x00%s\x00"+files+"%s\x00\x00%[3]s\x00\x01", build, directory, name)
}

// Section 6.2.4 of DWARF 5 gives these rules.
func TestFileNamesOfALineTable(t *testing.T) {
	for _, c := range []struct{ build, directory, name, inBuild, inDirectory string }{
		{"/build", "/include", "k.hip", "/build/k.hip", "/include/k.hip"},
		{"/build", "/include", "/src/k.hip", "/src/k.hip", "/src/k.hip"},
		{"/tree/build", "../src", "k.hip", "/tree/build/k.hip", "/tree/src/k.hip"},
		{"out", "src", "k.hip", "out/k.hip", "out/src/k.hip"},
		{`C:\build`, `src`, `k.hip`, `C:\build\k.hip`, `C:\build\src\k.hip`},
		{`C:\build`, `D:\include`, `C:\src\k.hip`, `C:\src\k.hip`, `C:\src\k.hip`},
		{`C:/build`, `\\host\share`, `k.hip`, `C:/build/k.hip`, `\\host\share\k.hip`},
	} {
		sections := lineSections{tables: version5Header(c.build, c.directory, c.name)}
		if got, err := sections.filePaths(0, c.build); err != nil || !slices.Equal(got, []string{c.inBuild, c.inDirectory}) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func FuzzLineHeader(f *testing.F) {
	f.Add(version5Header("/build", "src", "k.hip"))
	f.Fuzz(func(t *testing.T, table []byte) {
		sections := lineSections{table, table, table}
		if paths, _ := sections.filePaths(0, "/build"); len(paths) > len(table) {
			t.Errorf("%d bytes give %d files", len(table), len(paths))
		}
	})
}
