package launch

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch/argspec"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
)

// ArgsOf returns the arguments that specs describe. The seed fills random buffers.
func ArgsOf(specs []*argspec.Arg, seed uint64) []Arg {
	args := make([]Arg, len(specs))
	for i, spec := range specs {
		args[i].Value = spec.Bytes
		if spec.Kind == argspec.Buffer {
			args[i] = Arg{Size: spec.Size(), Fill: func(buffer []byte) error { return spec.Fill(buffer, seed, i) }}
		}
		args[i].Spec = spec
	}
	return args
}

// BufferOf returns a buffer argument that starts as a copy of data.
func BufferOf(data []byte) Arg {
	return Arg{Size: int64(len(data)), Fill: func(buffer []byte) error {
		copy(buffer, data)
		return nil
	}}
}

// OfFixture returns the job of one of a fixture's launches.
func OfFixture(f fixtures.Fixture, launch fixtures.Launch, c *chip.Chip) (*Job, error) {
	object, err := f.Object(c.Target)
	if err != nil {
		return nil, err
	}
	file, err := kernelfile.Read(f.Name+".hsaco", object, c.Target)
	if err != nil {
		return nil, err
	}
	j := &Job{File: file, Chip: c, Grid: launch.Grid, Block: launch.Block, LDS: launch.LDS}
	for _, arg := range launch.Args {
		if arg.Buffer {
			j.Args = append(j.Args, BufferOf(arg.Data))
		} else {
			j.Args = append(j.Args, Arg{Value: arg.Data})
		}
	}
	return j, nil
}

// Specs describes the job's arguments as --arg does. The buffers of a saved dispatch are of bytes.
func (j *Job) Specs() (specs []*argspec.Arg, err error) {
	saved := j.File.Saved
	if saved == nil || len(j.Args) > 0 {
		for _, arg := range j.Args {
			specs = append(specs, arg.Spec)
		}
		return specs, nil
	}
	var texts []string
	for _, value := range saved.Args {
		text := "bytes=" + hex.EncodeToString(value)
		for _, r := range saved.Regions {
			if len(value) != pointerBytes {
				break
			}
			if offset := binary.LittleEndian.Uint64(value) - r.Base; offset < r.Size {
				text = fmt.Sprintf("u8:%d", r.Size-offset)
			}
		}
		texts = append(texts, text)
	}
	if specs, err = argspec.ParseAll(texts); err != nil {
		return nil, fmt.Errorf("%s holds a damaged argument: %w", j.File.Name, err)
	}
	return specs, nil
}

// passedSizes returns how many bytes of the kernarg segment each argument takes.
func passedSizes(args []Arg) []int {
	sizes := make([]int, len(args))
	for i, arg := range args {
		sizes[i] = len(arg.Value)
		if arg.Fill != nil {
			sizes[i] = pointerBytes
		}
	}
	return sizes
}

// warnOfTypes warns of arguments that would give wrong results without any error.
func (j *Job) warnOfTypes(k *codeobj.Kernel) {
	if !slices.Equal(k.ArgsFor(passedSizes(j.Args)), k.Args) {
		return // the values do not pair up with the declared types
	}
	for i, declared := range k.ElementTypes() {
		if i < len(j.Args) && j.Args[i].Spec != nil && misreads(declared, j.Args[i].Spec.ElementType()) {
			j.Warn(fmt.Sprintf("argument %d is given as %s, but %s reads it as %s; its bytes are passed unconverted",
				i, j.Args[i].Spec.ElementType(), k.TruncatedName(), declared))
		}
	}
}

// misreads reports whether numbers of one type turn into others when read as
// another. Bytes can hold anything, and integers of one size are alike.
func misreads(declared, given string) bool {
	alike := strings.NewReplacer("u", "i", "bf", "i")
	declared, given = alike.Replace(declared), alike.Replace(given)
	return declared != given && declared != "" && given != "" && declared != "i8" && given != "i8"
}
