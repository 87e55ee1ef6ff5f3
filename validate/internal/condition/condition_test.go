package condition

import (
	"math"
	"strings"
	"testing"
)

var testVariables = []Variable{{Name: "n"}, {Name: "big"}, {Name: "odd", Flag: true}, {Name: "hue", Names: []string{"RED", "GREEN", "BLUE"}}}

// counting gives sample i the values n = i, big = 2^64-1-i and hue = i mod 3.
type counting struct{}

func (counting) Flag(int) uint64 { return 0xaaaa_aaaa_aaaa_aaaa }

func (counting) Column(variable int) *Column {
	var column Column
	for i := range uint64(Width) {
		column[i] = [...]uint64{i, math.MaxUint64 - i, i % 2, i % 3}[variable]
	}
	return &column
}

func TestSelect(t *testing.T) {
	for text, want := range map[string]func(n int) bool{
		"":                                  func(int) bool { return true },
		"n<5":                               func(n int) bool { return n < 5 },
		"n <= 5 or n >= 0x3f":               func(n int) bool { return n <= 5 || n >= 63 },
		"n > 9 and n != 12":                 func(n int) bool { return n > 9 && n != 12 },
		"n < big":                           func(int) bool { return true },
		"big == 18446744073709551614":       func(n int) bool { return n == 1 },
		"odd or n < 9 and hue == RED":       func(n int) bool { return n%2 == 1 || n < 9 && n%3 == 0 },
		"(odd or n < 9) and hue != RED":     func(n int) bool { return (n%2 == 1 || n < 9) && n%3 != 0 },
		"not odd and hue in [GREEN, BLUE]":  func(n int) bool { return n%2 == 0 && n%3 != 0 },
		"not (odd and n not in [1, 3, 60])": func(n int) bool { return n%2 == 0 || n == 1 || n == 3 },
	} {
		c, err := Parse(text, testVariables)
		if err != nil {
			t.Fatal(err)
		}
		const among = math.MaxUint64 &^ (1 << 3)
		got := c.Select(counting{}, among)
		for n := range Width {
			if (got>>n&1 == 1) != (n != 3 && want(n)) {
				t.Errorf("%s is wrong for n = %d", text, n)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"n":                         "ends where a comparison of n should be",
		"n = 1":                     `found "=" where a comparison`,
		"odd && odd":                `found "&" where "and" or "or"`,
		"(odd":                      `ends where ")"`,
		"hue < RED":                 `found "<"`,
		"hue == PINK":               "the choices are RED, GREEN, BLUE",
		"hue in []":                 `found "]" where a hue`,
		"n < odd":                   "odd is not a number",
		"n < 1.5":                   "not a whole number",
		"n < bug":                   "did you mean big?",
		strings.Repeat("not (", 99): "nested more than",
	} {
		if _, err := Parse(text, testVariables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("not (odd and n not in [1, big]) or hue != RED", uint64(0xf0f))
	f.Fuzz(func(t *testing.T, text string, among uint64) {
		if c, err := Parse(text, testVariables); err == nil && c.Select(counting{}, among) != c.Select(counting{}, math.MaxUint64)&among {
			t.Error("a sample's verdict depends on the others")
		}
	})
}
