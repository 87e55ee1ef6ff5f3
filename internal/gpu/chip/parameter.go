package chip

import (
	"fmt"
	"maps"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/suggest"
)

// Origin says how far a value can be trusted.
type Origin string

// The origins.
const (
	Documented Origin = "documented"
	Measured   Origin = "measured"
	Fitted     Origin = "fitted"
	Assumed    Origin = "assumed"
)

var origins = []Origin{Documented, Measured, Fitted, Assumed}

type provenance struct {
	origin Origin
	source string
}

// Parameter is one value of a chip with its description.
type Parameter struct {
	Key   string
	Value float64
	// Choice is the name of the Value, if the parameter has a list of them.
	Choice  string
	Unit    string
	Meaning string
	Origin  Origin
	Source  string
	// Default is what a file that lacks the parameter gets, if there is such a value.
	Default string
	// Most is the largest value that it takes, unless it has a Choice.
	Most float64
}

// field is a parameter's place in a Chip, or that of a table of them.
type field struct {
	key   string
	tag   reflect.StructTag
	value reflect.Value
}

func (c *Chip) fields() []field { return fieldsOf("", reflect.ValueOf(c).Elem()) }

func fieldsOf(prefix string, group reflect.Value) []field {
	var all []field
	for member, value := range group.Fields() {
		switch key := member.Tag.Get("key"); {
		case member.Anonymous:
			all = append(all, fieldsOf(prefix, value)...)
		case key == "":
		case value.Kind() == reflect.Struct:
			all = append(all, fieldsOf(prefix+key+".", value)...)
		default:
			all = append(all, field{prefix + key, member.Tag, value})
		}
	}
	return all
}

func (f field) table() (map[string]int, bool) { return reflect.TypeAssert[map[string]int](f.value) }

// Parameters lists every value, in the order of a chip file.
func (c *Chip) Parameters() []Parameter {
	var all []Parameter
	for _, f := range c.fields() {
		add := func(key string, value float64) {
			from := c.origins[key]
			_, most := f.bounds()
			p := Parameter{key, value, "", f.tag.Get("unit"), f.tag.Get("doc"), from.origin, from.source, f.tag.Get("default"), most}
			if choices := f.choices(); choices != nil {
				p.Choice, p.Unit = choices[int(value)], strings.Join(choices, " or ")
			}
			all = append(all, p)
		}
		if table, ok := f.table(); ok {
			for _, name := range slices.Sorted(maps.Keys(table)) {
				add(f.key+"."+name, float64(table[name]))
			}
		} else {
			add(f.key, f.value.Convert(reflect.TypeFor[float64]()).Float())
		}
	}
	return all
}

// Origin returns that of the parameter with a key.
func (c *Chip) Origin(key string) Origin { return c.origins[key].origin }

// With returns a copy of the chip with KEY=VALUE overrides applied.
func (c *Chip) With(overrides ...string) (*Chip, error) {
	changed := c.clone()
	fields := changed.fields()
	for _, override := range overrides {
		key, text, ok := strings.Cut(override, "=")
		if !ok {
			return nil, fmt.Errorf("chip setting %q is not KEY=VALUE, such as dram.latency=400", override)
		}
		key, text = strings.TrimSpace(key), strings.TrimSpace(text)
		if _, known := c.origins[key]; !known {
			return nil, c.unknownKey(key)
		}
		if err := changed.set(fields, key, text, provenance{Assumed, "set for this run"}); err != nil {
			return nil, err
		}
		changed.Overrides = append(changed.Overrides, key+"="+text)
	}
	return changed, changed.check()
}

func (c *Chip) clone() *Chip {
	copied := *c
	copied.origins = maps.Clone(c.origins)
	copied.Overrides = slices.Clone(c.Overrides)
	for _, f := range copied.fields() {
		if table, ok := f.table(); ok {
			f.value.Set(reflect.ValueOf(maps.Clone(table)))
		}
	}
	return &copied
}

func (c *Chip) set(fields []field, key, text string, from provenance) error {
	for _, f := range fields {
		table, isTable := f.table()
		name, inTable := strings.CutPrefix(key, f.key+".")
		if isTable && !inTable || !isTable && key != f.key {
			continue
		}
		value, err := f.parse(text)
		if err != nil {
			return fmt.Errorf("%s = %s: %w", key, text, err)
		}
		if isTable {
			if table == nil {
				table = map[string]int{}
				f.value.Set(reflect.ValueOf(table))
			}
			table[name] = int(value)
		} else {
			f.value.Set(reflect.ValueOf(value).Convert(f.value.Type()))
		}
		c.origins[key] = from
		return nil
	}
	return c.unknownKey(key)
}

func (f field) choices() []string {
	if names := f.tag.Get("choices"); names != "" {
		return strings.Fields(names)
	}
	return nil
}

func (f field) bounds() (least, most float64) {
	low, high, _ := strings.Cut(f.tag.Get("range"), " ")
	least, _ = strconv.ParseFloat(low, 64)
	most, _ = strconv.ParseFloat(high, 64)
	return least, most
}

func (f field) parse(text string) (float64, error) {
	if choices := f.choices(); choices != nil {
		return float64(slices.Index(choices, text)), suggest.OneOf(text, choices)
	}
	least, most := f.bounds()
	value, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	kind, ok := "a number", err == nil && value >= least && value <= most
	if f.tag.Get("power") != "" {
		kind, ok = "a power of two", ok && value == float64(int(value)) && bits.OnesCount(uint(value)) == 1
	} else if !f.value.CanFloat() {
		kind, ok = "a whole number", ok && value == float64(int(value))
	}
	if !ok {
		return 0, fmt.Errorf("must be %s from %s (%s)", kind, strings.Replace(f.tag.Get("range"), " ", " to ", 1), f.tag.Get("unit"))
	}
	return value, nil
}

func (c *Chip) unknownKey(key string) error {
	var keys []string
	for _, p := range c.Parameters() {
		keys = append(keys, p.Key)
	}
	return fmt.Errorf("unknown chip parameter %q; the nearest is %s", key, suggest.Nearest(key, keys))
}

// check refuses values that are each in range but make no chip together.
func (c *Chip) check() error {
	switch {
	case c.ComputeUnits%c.Unit.CUs != 0:
		return fmt.Errorf("compute_units = %d: must be a multiple of unit.cus, %d", c.ComputeUnits, c.Unit.CUs)
	case c.Unit.SIMDs%c.Unit.CUs != 0:
		return fmt.Errorf("unit.simds = %d: must be a multiple of unit.cus, %d", c.Unit.SIMDs, c.Unit.CUs)
	case c.Unit.Lanes != 32 && c.Unit.Lanes != 64:
		return fmt.Errorf("unit.lanes = %d: must be 32 or 64", c.Unit.Lanes)
	case c.Issue.SlotCycles == 3:
		return fmt.Errorf("issue.slot_cycles = 3: must be 1, 2 or 4")
	case c.L1.SectorBytes > c.L1.LineBytes:
		return fmt.Errorf("l1.sector_bytes = %d: must not exceed l1.line_bytes, %d", c.L1.SectorBytes, c.L1.LineBytes)
	case c.Address.Quads == 1 && bits.OnesCount(uint(c.Address.LookupsPerCycle)) != 1:
		return fmt.Errorf("address.lookups_per_cycle = %d: must be a power of two while address.quads is 1", c.Address.LookupsPerCycle)
	case c.L1.LineBytes > c.L2.LineBytes:
		return fmt.Errorf("l1.line_bytes = %d: must not exceed l2.line_bytes, %d", c.L1.LineBytes, c.L2.LineBytes)
	}
	return nil
}
