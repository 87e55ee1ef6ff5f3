package asm

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/code/isa"
)

// maxHexLine bounds a line of ToHex and FromHex.
const maxHexLine = 1 << 16

// ToHex turns each line of text into the hex of its instruction. See FromHex.
func ToHex(w io.Writer, r io.Reader, arch isa.Arch) error {
	return translate(w, r, func(text string) (string, error) {
		in, err := isa.Parse(arch, text, nil)
		if err != nil {
			return "", err
		}
		code, err := isa.Encode(nil, &in)
		return hex.EncodeToString(code), err
	})
}

// FromHex turns each line of hex into the text of its instruction. Every line
// of input gives one of output: an empty one for an empty one, and "error: ..."
// for one that cannot be translated, which also makes the result an error.
func FromHex(w io.Writer, r io.Reader, arch isa.Arch) error {
	separators := strings.NewReplacer("0x", "", "0X", "", " ", "", "\t", "", ",", "", "[", "", "]", "")
	return translate(w, r, func(text string) (string, error) {
		code, err := hex.DecodeString(separators.Replace(text))
		if err != nil {
			return "", errors.New("expected pairs of hex digits")
		}
		in, err := isa.Decode(arch, code)
		if err != nil {
			return "", err
		}
		if in.Size < len(code) {
			return "", fmt.Errorf("%s takes %d bytes, but the line has %d", in.Op.Name, in.Size, len(code))
		}
		return in.String(), nil
	})
}

func translate(w io.Writer, r io.Reader, convert func(string) (string, error)) error {
	in, out := bufio.NewReaderSize(r, maxHexLine), bufio.NewWriter(w)
	for lines, failures := 0, 0; ; lines++ {
		if in.Buffered() == 0 { // whoever feeds the next line may be waiting for this answer
			if err := out.Flush(); err != nil {
				return err
			}
		}
		text, err := readLine(in)
		switch {
		case errors.Is(err, io.EOF) && failures > 0:
			return fmt.Errorf("%d of %d lines could not be translated", failures, lines)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, errLongLine):
			return err
		case strings.TrimSpace(text) == "":
			text = ""
		default:
			text, err = convert(text)
		}
		if err != nil {
			text, failures = "error: "+err.Error(), failures+1
		}
		out.WriteString(text + "\n")
	}
}

var errLongLine = limit.Errorf("the line is longer than the limit of %d bytes", maxHexLine)

// readLine returns the next line without its comments.
func readLine(in *bufio.Reader) (string, error) {
	line, more, err := in.ReadLine()
	if !more {
		text, _ := blankComments(strings.TrimPrefix(string(line), "\ufeff"), false)
		return text, err
	}
	for more {
		_, more, _ = in.ReadLine()
	}
	return "", errLongLine
}
