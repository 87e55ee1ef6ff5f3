package asm

import (
	"io"
	"os"
)

// ReadFile reads a source file, but no more of it than is needed to see that it is too large.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxSourceBytes+1))
}
