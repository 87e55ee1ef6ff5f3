package condition

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

var testVariables = []Variable{
	{Name: "n"}, {Name: "big"}, {Name: "odd", Flag: true}, {Name: "hue", Names: []string{"RED", "GREEN", "BLUE"}},
	{Name: "name", Text: true}, {Name: "first", Text: true},
}

// counting gives sample i the values n = i, big = 2^64-1-i and hue = i mod 3.
type counting struct{}

func (counting) Flag(int) uint64 { return 0xaaaa_aaaa_aaaa_aaaa }

// Text gives the names v0 to v63, and as first the start of each.
func (counting) Text(variable, sample int) string {
	name := "v" + strconv.Itoa(sample)
	if testVariables[variable].Name == "first" {
		return name[:2]
	}
	return name
}

func (counting) Column(variable int) *Column {
	var column Column
	for i := range uint64(Width) {
		column[i] = [...]uint64{i, math.MaxUint64 - i, i % 2, i % 3}[variable]
	}
	return &column
}

func TestSelect(t *testing.T) {
	for text, want := range map[string]func(n int) bool{
		"":                                       func(int) bool { return true },
		"n<5":                                    func(n int) bool { return n < 5 },
		"n <= 5 or n >= 0x3f":                    func(n int) bool { return n <= 5 || n >= 63 },
		"n > 9 and n != 12":                      func(n int) bool { return n > 9 && n != 12 },
		"n < big":                                func(int) bool { return true },
		"big == 18446744073709551614":            func(n int) bool { return n == 1 },
		"odd or n < 9 and hue == RED":            func(n int) bool { return n%2 == 1 || n < 9 && n%3 == 0 },
		"(odd or n < 9) and hue != RED":          func(n int) bool { return (n%2 == 1 || n < 9) && n%3 != 0 },
		"not odd and hue in [GREEN, BLUE]":       func(n int) bool { return n%2 == 0 && n%3 != 0 },
		"not (odd and n not in [1, 3, 60])":      func(n int) bool { return n%2 == 0 || n == 1 || n == 3 },
		"hue not in [RED]":                       func(n int) bool { return n%3 != 0 },
		"2 + n * 3 < 20 - 4 - 1":                 func(n int) bool { return 2+n*3 < 15 },
		"(n + 1) % 4 == 0 and (odd)":             func(n int) bool { return (n+1)%4 == 0 },
		"((n - 10) / 4 == -1)":                   func(n int) bool { return n >= 6 && n < 10 },
		"n - big < 0 and big + n + 1 == 1 << 64": func(int) bool { return true },
		"n >> 2 & 3 | 8 ^ 1 in [9, 5 + 6]":       func(int) bool { return true },
		"n >> 2 & 3 == 1":                        func(n int) bool { return n>>2&3 == 1 },
		"(n) not in [1] and 12 / (n - 2) != 99":  func(n int) bool { return n != 1 && n != 2 },
		"1 << n + 10 > 0":                        func(n int) bool { return n <= 54 },
		"5\u00a0> n":                             func(n int) bool { return n < 5 },
		`name == "v1" or name in ['v20', "or"]`:  func(n int) bool { return n == 1 || n == 20 },
		`name != first and name contains '1'`:    func(n int) bool { return n/10 == 1 || n > 10 && n%10 == 1 },
		`not name matches '^v\d$'`:               func(n int) bool { return n > 9 },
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
		"n":                                    "ends where a comparison of n should be",
		"n = 1":                                `found "=" where a comparison`,
		"odd && odd":                           `found "&" where "and" or "or"`,
		"(odd":                                 `ends where ")"`,
		"hue < RED":                            `found "<"`,
		"hue == PINK":                          "the choices are RED, GREEN, BLUE",
		"hue in []":                            `found "]" where a hue`,
		"n < odd":                              "odd is not a number",
		"n < 1.5":                              "not a whole number",
		"name == v1":                           `found "v1" where a text in quotes`,
		"name == “v1”":                         `found "“" where a text in quotes`,
		"name matches '('":                     "missing closing )",
		"n + name > 1":                         "name is not a number",
		"n + 1":                                "a comparison of n + 1",
		"odd and":                              "ends where a variable",
		strings.Repeat("n * ", 2000) + "n > 1": "more than 1000 operators",
		strings.Repeat("-", 200) + "n > 1":     "nested more than",
		"n < bug":                              "did you mean big?",
		strings.Repeat("not (", 99):            "nested more than",
	} {
		if _, err := Parse(text, testVariables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("not (odd and n not in [1, big]) or hue != RED", uint64(0xf0f))
	f.Add(`(n - 1) % 3 << 2 > -big or name matches "^v." and first in [name, 'v1']`, uint64(0xff))
	f.Fuzz(func(t *testing.T, text string, among uint64) {
		if c, err := Parse(text, testVariables); err == nil && c.Select(counting{}, among) != c.Select(counting{}, math.MaxUint64)&among {
			t.Error("a sample's verdict depends on the others")
		}
	})
}
