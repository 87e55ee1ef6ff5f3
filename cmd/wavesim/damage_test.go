//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"debug/elf"
	"encoding/binary"
	"io"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"slices"
)

// A damage returns a changed copy of a valid file.
type damage func(r *rand.Rand, data []byte) []byte

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func damageBytes(r *rand.Rand, data []byte) []byte {
	data = slices.Clone(data)
	at := r.IntN(len(data))
	end := min(at+1+r.IntN(64), len(data))
	switch r.IntN(10) {
	case 0:
		return data[:at]
	case 1:
		return slices.Delete(data, at, end)
	case 2:
		return slices.Insert(data, r.IntN(len(data)), slices.Clone(data[at:end])...)
	case 3:
		clear(data[at:end])
	case 4, 5, 6:
		field := binary.LittleEndian.AppendUint64(nil, pick[uint64](r, 0, 1, 1<<16, 1<<24, 1<<31-1, 1<<31, 1<<40, 1<<63, 1<<64-1))
		copy(data[at&^3:], field[:pick(r, 4, 8)])
	default:
		for range 1 + r.IntN(4) {
			data[r.IntN(len(data))] ^= 1 << r.IntN(8)
		}
	}
	return data
}

var (
	numbers = regexp.MustCompile(`\d+(\.\d+)?`)
	words   = regexp.MustCompile(`"[^"\n]*"|[\w.]+`)
	lines   = regexp.MustCompile(`.*\n|.+`)
	signs   = regexp.MustCompile(`[^\w\s]`)
)

// damageText mostly keeps the syntax, and so gets past the parser.
func damageText(r *rand.Rand, data []byte) []byte {
	replace := func(what *regexp.Regexp, with ...string) []byte {
		span := pick(r, what.FindAllIndex(data, -1)...)
		return slices.Concat(data[:span[0]], []byte(pick(r, with...)), data[span[1]:])
	}
	another := func(what *regexp.Regexp) string { return string(pick(r, what.FindAll(data, -1)...)) }
	switch r.IntN(8) {
	case 0:
		return damageBytes(r, data)
	case 1:
		return replace(lines, "", another(lines), another(lines)+another(lines))
	case 2:
		return replace(signs, "", another(signs))
	case 3, 4:
		return replace(words, another(words), another(words), another(words), `""`, "null", "[]", "{}", `"../%s\u0000"`, "\xff")
	}
	return replace(numbers, "0", "1", "3", "-1", "0.5", "63", "1024", "65536", "2147483648", "4294967295",
		"9223372036854775807", "18446744073709551615", "1e308", "nan", another(numbers))
}

// damageObject aims half of its changes at the instructions and the descriptor, which are then run.
func damageObject(r *rand.Rand, data []byte) []byte {
	const codeBytes = 512 // past which a small kernel has only padding
	if r.IntN(2) == 0 {
		return damageBytes(r, data)
	}
	section := must(elf.NewFile(bytes.NewReader(data))).Section(pick(r, ".text", ".text", ".text", ".rodata", ".note"))
	size := section.Size
	if section.Name == ".text" {
		size = min(size, codeBytes)
	}
	data = slices.Clone(data)
	for range 1 + r.IntN(3) {
		data[section.Offset+r.Uint64N(size)] ^= 1 << r.IntN(8)
	}
	return data
}

// damageFooter aims half of its changes at the end, where Parquet and Arrow describe the rest.
func damageFooter(r *rand.Rand, data []byte) []byte {
	from := pick(r, 0, len(data)*3/4)
	return slices.Concat(data[:from], damageBytes(r, data[from:]))
}

// damageHeader aims at the start, where NumPy files and bundles describe the rest.
func damageHeader(change damage) damage {
	const headerBytes = 128
	return func(r *rand.Rand, data []byte) []byte {
		return slices.Concat(change(r, data[:headerBytes]), data[headerBytes:])
	}
}

// damageGzip changes the stream, or what it holds.
func damageGzip(r *rand.Rand, data []byte) []byte {
	if r.IntN(2) == 0 {
		return damageBytes(r, data)
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(damageText(r, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data))))))))
	w.Close()
	return out.Bytes()
}

// damageDispatch changes the archive, or one of its parts.
func damageDispatch(r *rand.Rand, data []byte) []byte {
	chosen := pick(r, "", "launch.json", "launch.json", "kernel.hsaco")
	if chosen == "" {
		return damageBytes(r, data)
	}
	var out bytes.Buffer
	from, to := must(zip.NewReader(bytes.NewReader(data), int64(len(data)))), zip.NewWriter(&out)
	for _, file := range from.File {
		part := must(fs.ReadFile(from, file.Name))
		if file.Name == chosen {
			part = map[string]damage{"launch.json": damageText, "kernel.hsaco": damageObject}[chosen](r, part)
		}
		must(must(to.Create(file.Name)).Write(part))
	}
	to.Close()
	return out.Bytes()
}
