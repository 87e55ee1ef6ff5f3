package chip

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/base/suggest"
	"github.com/wavesim/wavesim/internal/base/tomlfile"
	"github.com/wavesim/wavesim/internal/base/versions"
)

const maxExtends = 8

//go:embed chips/*.toml
var builtIn embed.FS

// Names lists the built-in chips. The first of a target is its default.
var Names = []string{"mi210", "mi250x", "mi300x", "mi300a", "mi355x", "rx7900xtx", "radeon8060s", "rx9070xt", "gfx1250"}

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
	file, err := tomlfile.Read(path, versions.Chip)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a chip file nor a built-in chip (%s); the nearest is %s",
			name, strings.Join(Names, ", "), suggest.Nearest(strings.ToLower(name), Names))
	} else if err != nil {
		return nil, err
	}
	return read(path, file, depth)
}

func parse(path string, data []byte, depth int) (*Chip, error) {
	file, err := tomlfile.Parse(path, data, versions.Chip)
	if err != nil {
		return nil, err
	}
	return read(path, file, depth)
}

func read(path string, file *tomlfile.File, depth int) (*Chip, error) {
	c := &Chip{origins: map[string]provenance{}, Trust: "This chip comes from a file, and its timing has not been checked against hardware."}
	if file.Has("extends") {
		var err error
		if depth == maxExtends {
			err = limit.Errorf("chip files extend each other more than %d deep", maxExtends)
		} else {
			c, err = load(file.String("extends", ""), file.Dir, depth+1)
		}
		file.Fail("extends", err)
		if file.Failed() {
			file.Rest() // so that no key counts as unknown
			return nil, file.Err()
		}
		c.disown(file.Bool("same_dies", false))
	}
	c.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	c.apply(file)
	file.FailAt(0, c.complete())
	if !file.Failed() {
		file.FailAt(0, c.check())
	}
	if err := file.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// disown marks what was measured or fitted on this chip as an assumption about
// the chip that extends it. If that has the same dies, measurements hold for it too.
func (c *Chip) disown(sameDies bool) {
	c.Trust = "This chip is a change of " + c.Name + ", and its timing has not been checked against hardware."
	for key, from := range c.origins {
		if from.origin == Measured && sameDies {
			c.origins[key] = provenance{Measured, fmt.Sprintf("on %s: %s", c.Name, from.source)}
		} else if from.origin == Measured || from.origin == Fitted {
			c.origins[key] = provenance{Assumed, fmt.Sprintf("as %s on %s", from.origin, c.Name)}
		}
	}
}

func (c *Chip) apply(file *tomlfile.File) {
	text := func(key, otherwise string) string { return strings.Join(file.List(key, otherwise), ",") }
	c.Name, c.Product, c.Trust = text("name", c.Name), text("product", c.Product), text("trust", c.Trust)
	if target := text("target", c.Target); target != c.Target {
		c.Target = target
		c.forgetMatrixInstructions()
	}
	fields, entries, texts := c.fields(), file.Rest(), map[string]string{}
	for _, e := range entries {
		texts[e.Key] = tomlfile.Join(e.Items)
	}
	for _, e := range entries {
		key, text := strings.TrimSuffix(e.Key, ".value"), texts[e.Key]
		switch last := e.Key[strings.LastIndex(e.Key, ".")+1:]; {
		case last == "origin" && !slices.Contains(origins, Origin(text)):
			file.FailAt(e.Line, fmt.Errorf("origin %q is none of %v", text, origins))
		case last == "origin" || last == "source":
		default:
			from := provenance{Origin(cmp.Or(inherited(texts, key, "origin"), string(Assumed))), inherited(texts, key, "source")}
			file.FailAt(e.Line, c.set(fields, key, text, from))
		}
	}
}

// inherited returns an attribute of a key, or of the nearest table around it.
func inherited(texts map[string]string, key, attribute string) string {
	for {
		text, ok := texts[key+"."+attribute]
		dot := strings.LastIndex(key, ".")
		if ok || dot < 0 {
			return text
		}
		key = key[:dot]
	}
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
