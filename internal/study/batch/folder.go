package batch

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

func fingerprintPath(dir string) string { return filepath.Join(dir, stateFolder, "fingerprint") }

// fingerprint does not depend on where the inputs lie.
func (w *Work[R]) fingerprint() (string, error) {
	var sums []string
	for _, path := range slices.Compact(slices.Sorted(slices.Values(w.Inputs))) {
		sum, err := checksum(path)
		if err != nil {
			return "", err
		}
		sums = append(sums, sum)
	}
	slices.Sort(sums)
	hash := sha256.New()
	fmt.Fprintln(hash, versions.Manifest, w.Kind, w.Spec, sums)
	for _, name := range chip.Names {
		c, err := chip.Load(name)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(hash, c.Text())
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// claim makes the folder this work's, unless it holds other work.
func (w *Work[R]) claim(dir string) (string, error) {
	fingerprint, err := w.fingerprint()
	if err != nil {
		return "", err
	}
	if err := checkFingerprint(dir, fingerprint); !errors.Is(err, fs.ErrNotExist) {
		return fingerprint, err
	}
	if err := output.MakeDir(filepath.Join(dir, stateFolder)); err != nil {
		return "", err
	}
	return fingerprint, output.Write(fingerprintPath(dir), func(w io.Writer) error {
		_, err := io.WriteString(w, fingerprint)
		return err
	})
}

// checkVersion refuses the folder of a later release. A manifest that is missing or damaged is written again.
func checkVersion(dir string) error {
	var m Manifest[json.RawMessage]
	path := filepath.Join(dir, manifestName)
	if data, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(data, &m)
	}
	if err := versions.Readable(max(m.Version, 1), versions.Manifest); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func checkFingerprint(dir, want string) error {
	if err := checkVersion(dir); err != nil {
		return err
	}
	got, err := os.ReadFile(fingerprintPath(dir))
	if err == nil && string(got) != want {
		return fmt.Errorf("%s holds the results of another spec, of other input files, or of a release with other chips; choose another folder, or delete that one", dir)
	}
	return err
}

// merge copies the items that another folder has finished and this one lacks.
func (w *Work[R]) merge(dir, other, fingerprint string) error {
	if err := checkFingerprint(other, fingerprint); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot merge %s: it is not the folder of a %s", other, w.Kind)
	} else if err != nil {
		return err
	}
	for _, record := range w.loadAll(other) {
		if _, finished := w.load(dir, record.Index); finished {
			continue
		}
		if !filesMatch(other, record.Files) {
			return fmt.Errorf("cannot merge %s: the files of run %d are missing or damaged; run its shard again", other, record.Index)
		}
		files := &Files{dir: dir, sums: map[string]string{}}
		for name := range record.Files {
			files.Write(name, func(to io.Writer) error {
				from, err := os.Open(filepath.Join(other, name))
				if err != nil {
					return err
				}
				defer from.Close()
				_, err = io.Copy(to, from)
				return err
			})
		}
		if files.err != nil {
			return files.err
		}
		if err := writeJSON(recordPath(dir, record.Index), record); err != nil {
			return err
		}
	}
	return nil
}
