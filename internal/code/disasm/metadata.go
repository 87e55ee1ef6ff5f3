package disasm

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tinylib/msgp/msgp"
	"go.yaml.in/yaml/v3"
)

// metadataText returns an .amdgpu_metadata block for each MessagePack document.
func metadataText(documents [][]byte) (string, error) {
	var text strings.Builder
	for _, document := range documents {
		// JSON is YAML too, and keeps the order of the keys.
		var asJSON bytes.Buffer
		if _, err := msgp.UnmarshalAsJSON(&asJSON, document); err != nil {
			return "", err
		}
		var root yaml.Node
		if err := yaml.Unmarshal(asJSON.Bytes(), &root); err != nil {
			return "", err
		}
		restyle(&root)
		text.WriteString("\n\t.amdgpu_metadata\n---\n")
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		if err := encoder.Encode(&root); err != nil {
			return "", err
		}
		if err := encoder.Close(); err != nil {
			return "", err
		}
		text.WriteString("...\n\t.end_amdgpu_metadata\n")
	}
	return text.String(), nil
}

var (
	plainText = regexp.MustCompile(`^[A-Za-z_.][\w.-]*$`)
	// LLVM takes these for numbers or truth values, even in quotes, unless they are tagged.
	ambiguous = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null|nan|inf|infinity|[-+]?\.?\d[\w.+-]*|)$`)
)

// restyle turns JSON's braces and quotes into the block style that LLVM writes.
func restyle(n *yaml.Node) {
	n.Style = 0
	if n.Tag == "!!str" && !plainText.MatchString(n.Value) {
		n.Style = yaml.DoubleQuotedStyle
	}
	if n.Tag == "!!str" && ambiguous.MatchString(n.Value) {
		n.Tag = "!str"
	}
	for _, child := range n.Content {
		restyle(child)
	}
}
