package chip

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/limit"
	"github.com/wavesim/wavesim/internal/suggest"
	"github.com/wavesim/wavesim/internal/textfile"
	"github.com/wavesim/wavesim/internal/versions"
)

const (
	maxFileBytes = 1 << 20
	maxExtends   = 8
)

//go:embed chips/*.toml
var builtIn embed.FS

// Names lists the built-in chips. The first of a target is its default.
var Names = []string{"mi210", "mi250x", "mi300x", "mi300a", "mi355x", "rx7900xtx"}

// Load returns a built-in chip by name, or reads a chip file.
func Load(nameOrPath string) (*Chip, error) { return load(nameOrPath, "", 0) }

func load(name, dir string, depth int) (*Chip, error) {
	if lower := strings.ToLower(name); slices.Contains(Names, lower) {
		data, err := builtIn.ReadFile("chips/" + lower + ".toml")
		if err != nil {
			return nil, err
		}
		return parse(lower, data, depth)
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	data, err := textfile.Read(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a chip file nor a built-in chip (%s); the nearest is %s",
			name, strings.Join(Names, ", "), suggest.Nearest(strings.ToLower(name), Names))
	} else if err != nil {
		return nil, err
	}
	return parse(path, data, depth)
}

func parse(path string, data []byte, depth int) (*Chip, error) {
	doc, err := readDocument(path, data)
	if err != nil {
		return nil, err
	}
	if v, ok := doc.take("version"); ok {
		found, _ := strconv.Atoi(v.text) // 0 is no valid version either
		if err := versions.Readable(found, versions.Chip); err != nil {
			return nil, doc.at(v, err)
		}
	}
	c := &Chip{origins: map[string]provenance{}, Trust: "This chip comes from a file, and its timing has not been checked against hardware."}
	if base, ok := doc.take("extends"); ok {
		if depth == maxExtends {
			return nil, doc.at(base, limit.Errorf("chip files extend each other more than %d deep", maxExtends))
		}
		if c, err = load(base.text, filepath.Dir(path), depth+1); err != nil {
			return nil, doc.at(base, err)
		}
		c.disown()
	}
	c.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if err := c.apply(doc); err != nil {
		return nil, err
	}
	if err = c.complete(); err == nil {
		err = c.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// disown marks what was measured or fitted on this chip as an assumption about
// the chip that extends it.
func (c *Chip) disown() {
	c.Trust = "This chip is a change of " + c.Name + ", and its timing has not been checked against hardware."
	for key, from := range c.origins {
		if from.origin == Measured || from.origin == Fitted {
			c.origins[key] = provenance{Assumed, fmt.Sprintf("as %s on %s", from.origin, c.Name)}
		}
	}
}

func (c *Chip) apply(doc *document) error {
	if name, ok := doc.take("name"); ok {
		c.Name = name.text
	}
	if product, ok := doc.take("product"); ok {
		c.Product = product.text
	}
	if trust, ok := doc.take("trust"); ok {
		c.Trust = trust.text
	}
	if target, ok := doc.take("target"); ok && target.text != c.Target {
		c.Target = target.text
		c.forgetMatrixInstructions()
	}
	fields := c.fields()
	for _, e := range doc.entries {
		key := strings.TrimSuffix(e.key, ".value")
		switch last := e.key[strings.LastIndex(e.key, ".")+1:]; {
		case last == "origin" && !slices.Contains(origins, Origin(e.text)):
			return doc.at(e, fmt.Errorf("origin %q is none of %v", e.text, origins))
		case last == "origin" || last == "source":
		default:
			from := provenance{Origin(doc.inherited(key, "origin", string(Assumed))), doc.inherited(key, "source", "")}
			if err := c.set(fields, key, e.text, from); err != nil {
				return doc.at(e, err)
			}
		}
	}
	return nil
}

// forgetMatrixInstructions drops the tables of another target's instructions.
func (c *Chip) forgetMatrixInstructions() {
	for _, f := range c.fields() {
		table, _ := f.table()
		for name := range table {
			delete(c.origins, f.key+"."+name)
		}
		clear(table)
	}
}

func (c *Chip) complete() error {
	const hint = `; extends = "mi300x" takes the rest from a built-in chip`
	if c.Target == "" {
		return errors.New("target is missing" + hint)
	}
	fields := c.fields()
	for _, f := range fields {
		if text := f.tag.Get("default"); text != "" && c.origins[f.key].origin == "" {
			if err := c.set(fields, f.key, text, provenance{Assumed, "the chip file does not say"}); err != nil {
				return err
			}
		}
	}
	for _, p := range c.Parameters() {
		if p.Origin == "" {
			return errors.New(p.Key + " is missing" + hint)
		}
	}
	return nil
}

// Text returns the chip as a complete file that Load reads back.
func (c *Chip) Text() string {
	var b strings.Builder
	b.WriteString("# A wavesim chip file: edit it and pass it to --chip. A bare number can stand for { value = ... }.\n")
	fmt.Fprintf(&b, "version = %d\nname = %q\nproduct = %q\ntarget = %q\n", versions.Chip, c.Name, c.Product, c.Target)
	var table, meaning string
	for _, p := range c.Parameters() {
		dot := strings.LastIndex(p.Key, ".")
		if dot >= 0 && p.Key[:dot] != table {
			table, meaning = p.Key[:dot], ""
			fmt.Fprintf(&b, "\n[%s]\n", table)
		}
		if p.Meaning != meaning {
			meaning = p.Meaning
			fmt.Fprintf(&b, "# %s (%s)\n", p.Meaning, p.Unit)
		}
		value := strconv.FormatFloat(p.Value, 'f', -1, 64)
		if p.Choice != "" {
			value = strconv.Quote(p.Choice)
		}
		fmt.Fprintf(&b, "%s = { value = %s, origin = %q", p.Key[dot+1:], value, p.Origin)
		if p.Source != "" {
			fmt.Fprintf(&b, ", source = %q", p.Source)
		}
		b.WriteString(" }\n")
	}
	return b.String()
}
