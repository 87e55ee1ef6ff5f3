package rocprof

import (
	"math"
	"strings"
	"testing"
)

func TestResavedNumbersKeepTheirValue(t *testing.T) {
	for text, want := range map[string]uint64{
		"18446744073709551615":  math.MaxUint64,
		"12.0":                  12,
		"12,00":                 12,
		"1,048,576":             1 << 20,
		"1 048 576":             1 << 20,
		"3464444413017201.0":    3464444413017201,
		"3.464444413017201E+15": 3464444413017201,
		"9007199254740991.0":    1<<53 - 1,
	} {
		if got, err := parseWhole(text, math.MaxUint64); got != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestDamagedNumbersAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"3.4644444130172E+15":  "lost digits",
		"9007199254740992.0":   "lost digits", // 2^53 + 1 is saved the same
		"18446744073709500000": "lost digits",
		"65,535":               "thousands separator",
		"1.5":                  "not a whole number",
		"-1":                   "not a whole number",
	} {
		if got, err := parseWhole(text, math.MaxUint64); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %d, %v; want %q", text, got, err, want)
		}
	}
}
