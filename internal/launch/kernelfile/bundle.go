package kernelfile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/wavesim/wavesim/internal/base/limit"
)

// The formats are those of clang-offload-bundler.
const (
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	compressedMagic = "CCOB"

	maxBundleEntries = 4096
	maxEntryIDBytes  = 1024
)

var errTruncatedBundle = errors.New("the offload bundle is damaged or truncated")

// An entry is one GPU code object of a bundle.
type entry struct {
	// target is a processor with its features, such as gfx90a:xnack-.
	target string
	data   *io.SectionReader
}

func hasPrefix(r io.ReaderAt, prefix string) bool {
	start := make([]byte, len(prefix))
	n, _ := r.ReadAt(start, 0)
	return string(start[:n]) == prefix
}

// readBundle returns the entries of the bundle at the start of r, and the bundle's size.
func readBundle(r *io.SectionReader) ([]entry, int64, error) {
	if !hasPrefix(r, compressedMagic) {
		return readPlainBundle(r)
	}
	plain, size, err := decompress(r)
	if err != nil {
		return nil, 0, fmt.Errorf("compressed offload bundle: %w", err)
	}
	entries, _, err := readPlainBundle(io.NewSectionReader(bytes.NewReader(plain), 0, int64(len(plain))))
	return entries, size, err
}

func readPlainBundle(r *io.SectionReader) (entries []entry, size int64, err error) {
	var header struct {
		Magic [len(bundleMagic)]byte
		Count uint64
	}
	table := io.NewSectionReader(r, 0, r.Size())
	if binary.Read(table, binary.LittleEndian, &header) != nil || string(header.Magic[:]) != bundleMagic {
		return nil, 0, errTruncatedBundle
	}
	if header.Count > maxBundleEntries {
		return nil, 0, limit.Errorf("the offload bundle is damaged, or its %d entries are past the limit of %d", header.Count, maxBundleEntries)
	}
	for range header.Count {
		var e struct{ Offset, Size, IDBytes uint64 }
		if binary.Read(table, binary.LittleEndian, &e) != nil || e.IDBytes > maxEntryIDBytes ||
			e.Offset > uint64(r.Size()) || e.Size > uint64(r.Size())-e.Offset {
			return nil, 0, errTruncatedBundle
		}
		id := make([]byte, e.IDBytes)
		if _, err := io.ReadFull(table, id); err != nil {
			return nil, 0, errTruncatedBundle
		}
		size = max(size, int64(e.Offset+e.Size))
		// An id reads KIND-amdgcn-amd-amdhsa--TARGET, with one dash in old releases.
		if _, target, ok := strings.Cut(string(id), "-amdhsa-"); ok && e.Size != 0 {
			entries = append(entries, entry{strings.TrimPrefix(target, "-"), io.NewSectionReader(r, int64(e.Offset), int64(e.Size))})
		}
	}
	tableEnd, _ := table.Seek(0, io.SeekCurrent)
	return entries, max(size, tableEnd), nil
}

// decompress returns the bundle inside a compressed one, and the compressed one's size.
func decompress(r *io.SectionReader) (plain []byte, size int64, err error) {
	var header [32]byte
	if _, err := r.ReadAt(header[:], 0); err != nil {
		return nil, 0, errTruncatedBundle
	}
	le := binary.LittleEndian
	var start int64
	var plainSize uint64
	switch version := le.Uint16(header[4:]); version {
	case 1: // which does not say where it ends
		start, size, plainSize = 20, r.Size(), uint64(le.Uint32(header[8:]))
	case 2:
		start, size, plainSize = 24, int64(le.Uint32(header[8:])), uint64(le.Uint32(header[12:]))
	case 3:
		start, size, plainSize = 32, int64(le.Uint64(header[8:])), le.Uint64(header[16:])
	default:
		return nil, 0, fmt.Errorf("version %d is not supported; versions 1 to 3 are", version)
	}
	if size < start || size > r.Size() {
		return nil, 0, errTruncatedBundle
	}
	if plainSize > maxObjectBytes {
		return nil, 0, limit.Errorf("it expands to %d MiB, and the limit is %d MiB", plainSize>>20, maxObjectBytes>>20)
	}
	stream, err := decompressor(le.Uint16(header[6:]), io.NewSectionReader(r, start, size-start))
	if err != nil {
		return nil, 0, err
	}
	defer stream.Close()
	if plain, err = io.ReadAll(io.LimitReader(stream, int64(plainSize))); err == nil && uint64(len(plain)) < plainSize {
		err = errTruncatedBundle
	}
	return plain, size, err
}

func decompressor(method uint16, r io.Reader) (io.ReadCloser, error) {
	const zlibMethod, zstdMethod = 0, 1
	switch method {
	case zlibMethod:
		return zlib.NewReader(r)
	case zstdMethod:
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxObjectBytes))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, fmt.Errorf("compression method %d is not supported; zlib and zstd are", method)
}
