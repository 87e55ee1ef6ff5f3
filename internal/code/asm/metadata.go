package asm

import (
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tinylib/msgp/msgp"
	"go.yaml.in/yaml/v3"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// textKeys are the metadata's keys whose values are text, even when they look like something else.
var textKeys = []string{".name", ".symbol", ".type_name", ".language", "amdhsa.printf"}

func (a *assembler) metadata(s *expr.Scanner, rest *block) error {
	body, err := rest.takeUntil(nil, []string{".end_amdgpu_metadata"})
	if err = finished(s, err); err != nil {
		return err
	}
	var text strings.Builder
	for _, l := range body {
		text.WriteString(l.text + "\n")
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text.String()), &root); err != nil {
		at, message := a.line, strings.TrimPrefix(err.Error(), "yaml: ")
		if match := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message); match != nil {
			n, _ := strconv.Atoi(match[1])
			at, message = body[min(max(n, 1), len(body))-1], match[2]
		}
		a.report(at, errors.New("the metadata is not YAML: "+message))
		return nil
	}
	if len(root.Content) == 0 || root.Content[0].Kind != yaml.MappingNode {
		return errors.New("the metadata must be a YAML mapping")
	}
	document, culprit := appendMessagePack(nil, root.Content[0], false)
	if culprit != nil {
		a.report(body[min(culprit.Line, len(body))-1], &expr.Error{Column: culprit.Column, Message: "the metadata cannot use YAML aliases"})
		return nil
	}
	if err := codeobj.CheckMetadata(document); err != nil {
		return fmt.Errorf("the metadata is wrong: %w", err)
	}
	defer func(was *section) { a.current = was }(a.current)
	a.current = a.sectionNamed(".note")
	a.current.Type, a.current.Flags, a.current.Align = elf.SHT_NOTE, elf.SHF_ALLOC, 4
	return a.emit(codeobj.MetadataNote(document), 1)
}

// appendMessagePack converts YAML as LLVM does, with sorted keys. It returns the node that it cannot convert, if any.
func appendMessagePack(data []byte, n *yaml.Node, isText bool) (_ []byte, culprit *yaml.Node) {
	switch n.Kind {
	case yaml.ScalarNode:
		return appendScalar(data, n, isText), nil
	case yaml.SequenceNode:
		data = msgp.AppendArrayHeader(data, uint32(len(n.Content)))
		for _, item := range n.Content {
			if data, culprit = appendMessagePack(data, item, isText); culprit != nil {
				break
			}
		}
		return data, culprit
	case yaml.MappingNode:
		pairs := slices.SortedStableFunc(slices.Chunk(n.Content, 2), func(x, y []*yaml.Node) int { return strings.Compare(x[0].Value, y[0].Value) })
		data = msgp.AppendMapHeader(data, uint32(len(pairs)))
		for _, pair := range pairs {
			key := pair[0].Value
			if data, culprit = appendMessagePack(msgp.AppendString(data, key), pair[1], slices.Contains(textKeys, key)); culprit != nil {
				break
			}
		}
		return data, culprit
	}
	return data, n
}

// appendScalar types a value by its text, whether or not that is in quotes.
func appendScalar(data []byte, n *yaml.Node, isText bool) []byte {
	switch {
	case n.Value == "" && n.Tag == "!!null":
		return msgp.AppendArrayHeader(data, 0)
	case isText || n.Tag == "!str" || strings.Contains(n.Value, "_"): // Go would read 1_000 as a number
		return msgp.AppendString(data, n.Value)
	case n.Value == "true" || n.Value == "false":
		return msgp.AppendBool(data, n.Value == "true")
	}
	if u, err := strconv.ParseUint(n.Value, 0, 64); err == nil {
		return msgp.AppendUint64(data, u)
	}
	if i, err := strconv.ParseInt(n.Value, 0, 64); err == nil {
		return msgp.AppendInt64(data, i)
	}
	f, err := strconv.ParseFloat(n.Value, 64)
	switch size := math.Abs(f); {
	case err != nil || math.IsNaN(f) || math.IsInf(f, 0):
		return msgp.AppendString(data, n.Value)
	case size >= smallestNormalFloat32 && size <= math.MaxFloat32:
		return msgp.AppendFloat32(data, float32(f))
	}
	return msgp.AppendFloat64(data, f)
}

const smallestNormalFloat32 = 0x1p-126
