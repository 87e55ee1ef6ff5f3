package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wavesim/wavesim/internal/base/output"
)

// Files writes an item's files and keeps their checksums. The first error
// sticks, and stops the work.
type Files struct {
	dir  string
	sums map[string]string
	err  error
}

// Write writes a file, whose name has slashes and starts in the work's folder.
func (f *Files) Write(name string, fill func(io.Writer) error) {
	f.Add(filepath.Dir(name), func(folder string) ([]string, error) {
		path := filepath.Join(folder, filepath.Base(name))
		return []string{path}, output.Write(path, fill)
	})
}

// Add makes a folder, and takes the files that create writes there.
func (f *Files) Add(folder string, create func(folder string) (paths []string, err error)) {
	folder = filepath.Join(f.dir, folder)
	var paths []string
	if f.err == nil {
		f.err = output.MakeDir(folder)
	}
	if f.err == nil {
		paths, f.err = create(folder)
	}
	for i := 0; i < len(paths) && f.err == nil; i++ {
		var name string
		if name, f.err = filepath.Rel(f.dir, paths[i]); f.err == nil {
			f.sums[filepath.ToSlash(name)], f.err = checksum(paths[i])
		}
	}
}

// Err returns the first error.
func (f *Files) Err() error { return f.err }

// checksum returns the SHA-256 of a file, or of all files in a folder.
func checksum(path string) (string, error) {
	hash := sha256.New()
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	err = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(hash, file)
		return err
	})
	return hex.EncodeToString(hash.Sum(nil)), err
}

func filesMatch(dir string, sums map[string]string) bool {
	for name, want := range sums {
		if got, err := checksum(filepath.Join(dir, name)); err != nil || got != want || !filepath.IsLocal(name) {
			return false
		}
	}
	return true
}
