package batch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// squares has ten items, of which the seventh fails.
func squares() *Work[int] {
	return &Work[int]{Kind: "sweep", Spec: "squares", Items: 10,
		Do: func(_ context.Context, index int, files *Files) (int, error) {
			if index == 6 {
				return 0, errors.New("no")
			}
			files.Write(fmt.Sprintf("a=b/%d.txt", index), func(w io.Writer) error {
				_, err := fmt.Fprint(w, index*index)
				return err
			})
			return index * index, nil
		},
		Finish: func(records []Record[int], files *Files) error {
			files.Write("all.txt", func(w io.Writer) error {
				_, err := fmt.Fprint(w, records)
				return err
			})
			return files.Err()
		},
	}
}

// run returns the manifest's bytes, after checking how many items were done.
func run(t *testing.T, o Options, done int) []byte {
	t.Helper()
	m, err := squares().Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(o.Dir, manifestName))
	if err != nil || m.Done != done {
		t.Fatalf("%d items were done, want %d (%v)", m.Done, done, err)
	}
	return text
}

func TestEveryWayGivesTheSameManifest(t *testing.T) {
	whole := t.TempDir()
	want := run(t, Options{Dir: whole}, 10)
	if !bytes.Contains(want, []byte(`"complete": true`)) || !bytes.Contains(want, []byte(`"failed": 1`)) || !bytes.Contains(want, []byte("all.txt")) {
		t.Fatalf("%s", want)
	}
	shared, first, second, stopped := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	if part := run(t, Options{Dir: shared, Shard: Shard{1, 2}}, 5); !bytes.Contains(part, []byte(`"complete": false`)) {
		t.Errorf("%s", part)
	}
	run(t, Options{Dir: first, Shard: Shard{0, 3}}, 4)
	run(t, Options{Dir: second, Shard: Shard{1, 3}}, 3)
	ctx, stop := context.WithCancel(t.Context())
	_, err := squares().Run(ctx, Options{Dir: stopped, Threads: 1, Progress: func(done, _ int64) {
		if done == 4 {
			stop()
		}
	}})
	if stop(); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(whole, "a=b", "3.txt"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for name, got := range map[string][]byte{
		"shards":   run(t, Options{Dir: shared, Shard: Shard{0, 2}}, 5),
		"merged":   run(t, Options{Dir: t.TempDir(), Merge: []string{first, second}}, 3),
		"resumed":  run(t, Options{Dir: stopped}, 6),
		"repaired": run(t, Options{Dir: whole}, 1),
	} {
		if !bytes.Equal(got, want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestChangedInputIsOtherWork(t *testing.T) {
	dir, work := t.TempDir(), squares()
	work.Inputs = []string{filepath.Join(t.TempDir(), "kernel")}
	for i, content := range []string{"a", "a", "b"} {
		if err := os.WriteFile(work.Inputs[0], []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := work.Run(t.Context(), Options{Dir: dir}); (err != nil) != (i == 2) {
			t.Errorf("run %d: %v", i, err)
		}
	}
}

func TestSlurmShard(t *testing.T) {
	for variables, want := range map[string]string{
		"":                                     "{0 0} <nil>",
		"ID=2 MIN=0 MAX=3 STEP=1 COUNT=4":      "{2 4} <nil>",
		"ID=4 MIN=1 MAX=4 STEP=1 COUNT=4":      "{3 4} <nil>",
		"ID=20 MIN=10 MAX=30 STEP=10 COUNT=3":  "{1 3} <nil>",
		"ID=1 MIN=0 MAX=7 STEP=1 COUNT=3 gaps": "{0 0} the tasks",
	} {
		got := fmt.Sprint(SlurmShard(func(name string) string {
			_, rest, _ := strings.Cut(variables, strings.TrimPrefix(name, "SLURM_ARRAY_TASK_")+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		}))
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %s", variables, got)
		}
	}
}
