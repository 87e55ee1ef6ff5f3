// Package snapshot saves one launch with the memory that it starts from, so
// that it can be run again without its program.
//
// A snapshot is a zip file of launch.json, kernel.hsaco and memory/N.
package snapshot

import (
	"archive/zip"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

const (
	// Extension ends a snapshot's name.
	Extension = ".dispatch"

	launchName, codeName         = "launch.json", "kernel.hsaco"
	maxLaunchBytes, maxCodeBytes = 256 << 20, 2 << 30
)

// A Description is all that a kernel was started with, but for the contents of memory.
type Description struct {
	Version int    `json:"version"`
	Chip    string `json:"chip"`
	// Kernel is a symbol of the code object, which lies at ModuleBase.
	Kernel     string                     `json:"kernel"`
	ModuleBase uint64                     `json:"module_base"`
	Grid       [3]int                     `json:"grid"`
	Block      [3]int                     `json:"block"`
	Remainder  [3]int                     `json:"remainder,omitzero"`
	StackBytes int                        `json:"stack_bytes,omitempty"`
	DynamicLDS int                        `json:"dynamic_lds"`
	Args       [][]byte                   `json:"args"`
	Runtime    map[codeobj.ArgKind]uint64 `json:"runtime,omitempty"`
	Regions    []Region                   `json:"regions"`
}

// A Region is one allocation. Caches know it as CachedAt.
type Region struct {
	Name     string `json:"name"`
	Base     uint64 `json:"base"`
	CachedAt uint64 `json:"cached_at"`
	Size     uint64 `json:"size"`
}

func regionName(index int) string { return "memory/" + strconv.Itoa(index) }

// Write saves a launch of a code object.
func Write(w io.Writer, l Description, code []byte, regions []*memory.Region) error {
	l.Version = versions.Dispatch
	for _, r := range regions {
		l.Regions = append(l.Regions, Region{r.Name, r.Base, r.Stable(r.Base), uint64(len(r.Data))})
	}
	description, err := json.MarshalIndent(l, "", "  ")
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	add := func(name string, data []byte) {
		var part io.Writer
		if err == nil {
			part, err = archive.Create(name)
		}
		if err == nil {
			_, err = part.Write(data)
		}
	}
	add(launchName, description)
	add(codeName, code)
	for i, r := range regions {
		add(regionName(i), r.Data)
	}
	return errors.Join(err, archive.Close())
}

// A File is a snapshot whose memory is still on disk. It is safe for concurrent use.
type File struct {
	Description
	Code []byte
	path string
}

// Open reads all of a snapshot but its memory.
func Open(path string) (*File, error) {
	f := &File{path: path}
	return f, f.withArchive(f.read)
}

func (f *File) withArchive(use func(*zip.Reader) error) error {
	archive, err := zip.OpenReader(f.path)
	if err == nil {
		defer archive.Close()
		err = use(&archive.Reader)
	}
	if err != nil {
		return fmt.Errorf("%s: cannot read the saved dispatch: %w", f.path, err)
	}
	return nil
}

func (f *File) read(archive *zip.Reader) error {
	description, err := readPart(archive, launchName, maxLaunchBytes)
	if err != nil {
		return err
	}
	if err := versions.Unmarshal(description, versions.Dispatch, &f.Description); err != nil {
		return fmt.Errorf("%s: %w", launchName, err)
	}
	f.Code, err = readPart(archive, codeName, maxCodeBytes)
	return err
}

func readPart(archive *zip.Reader, name string, most int64) ([]byte, error) {
	part, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	if info, err := part.Stat(); err != nil || info.Size() > most || info.Size() < 0 {
		return nil, limit.Errorf("%s is larger than the limit of %d MiB", name, most>>20)
	}
	return io.ReadAll(part)
}

// Restore fills an empty space with the memory as it was.
func (f *File) Restore(space *memory.Space) error {
	return f.withArchive(func(archive *zip.Reader) error { return f.restore(archive, space) })
}

func (f *File) restore(archive *zip.Reader, space *memory.Space) error {
	for i, saved := range f.Regions {
		region, err := space.AllocAt(saved.Name, saved.Base, saved.CachedAt, saved.Size)
		if err != nil {
			return err
		}
		if err := fill(region.Data, archive, regionName(i)); err != nil {
			return fmt.Errorf("%s: %w", saved.Name, err)
		}
	}
	return nil
}

func fill(data []byte, archive *zip.Reader, name string) error {
	part, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	if _, err := io.ReadFull(part, data); err != nil {
		return err
	}
	// Reading on to the end is what checks the checksum.
	if n, err := part.Read(make([]byte, 1)); n != 0 || !errors.Is(err, io.EOF) {
		return errors.New("its contents are damaged")
	}
	return nil
}
