package textfile

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.toml")
	for saved, want := range map[string]string{
		"aµ": "aµ <nil>", "\ufeffaµ": "aµ <nil>", "\xff\xfea\x00\xb5\x00": "aµ <nil>",
		"four": " " + path + " is past the limit of 3 bytes (to raise it, rebuild with the constant that docs/limits.md names)",
	} {
		if err := os.WriteFile(path, []byte(saved), 0o666); err != nil {
			t.Fatal(err)
		}
		text, err := Read(path, 3)
		if got := fmt.Sprintf("%s %v", text, err); got != want {
			t.Errorf("%q gives %q, want %q", saved, got, want)
		}
	}
}
