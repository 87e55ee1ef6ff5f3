package output

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFailedWriteKeepsTheEarlierFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "result")
	write := func(text string, outcome error) error {
		return Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, outcome)
		})
	}
	if err := write("first", nil); err != nil {
		t.Fatal(err)
	}
	if err := write("second", io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Fatalf("got %v, want the writer's error", err)
	}
	if got, _ := os.ReadFile(path); string(got) != "first" {
		t.Errorf("file holds %q", got)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestErrorNamesTheFinalPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "result")
	_, err := Create(path)
	if err == nil || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), ".tmp") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAbandonedHiddenFilesAreRemoved(t *testing.T) {
	const noProcess = 1<<31 - 4
	dir := t.TempDir()
	files := []struct {
		name string
		age  time.Duration
		kept bool
	}{
		{fmt.Sprintf(".wavesim-%s-%d-A.tmp", machine(), noProcess), 0, false},
		{fmt.Sprintf(".wavesim-%s-%d-A.tmp", machine(), os.Getppid()), 2 * abandonedAfter, true},
		{fmt.Sprintf(".wavesim-elsewhere-%d-A.tmp", noProcess), time.Hour, true},
		{fmt.Sprintf(".wavesim-elsewhere-%d-B.tmp", noProcess), 2 * abandonedAfter, false},
		{".wavesim-notes.tmp", 2 * abandonedAfter, true},
	}
	for _, file := range files {
		path, then := filepath.Join(dir, file.name), time.Now().Add(-file.age)
		if err := errors.Join(os.WriteFile(path, nil, 0o666), os.Chtimes(path, then, then)); err != nil {
			t.Fatal(err)
		}
	}
	if err := Write(filepath.Join(dir, "result"), func(io.Writer) error { return nil }); err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if _, err := os.Stat(filepath.Join(dir, file.name)); (err == nil) != file.kept {
			t.Errorf("%+v: %v", file, err)
		}
	}
}

func TestAFolderInTheWayIsFoundAtTheStart(t *testing.T) {
	if _, err := Create(t.TempDir()); err == nil {
		t.Error("a folder was taken for a file")
	}
}
