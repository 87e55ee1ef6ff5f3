package rocprof

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// floatBits is the width of the whole numbers that a float64 keeps exactly.
const floatBits = 53

// roundedFullMask is what a spreadsheet makes of a mask with all 64 lanes set.
const roundedFullMask = 18446744073709500000

var (
	groupedDigits = lazyRegexp(`^[1-9]\d{0,2}(?:(?:[,.]\d{3}){2,}|(?:[ '\x{a0}\x{202f}]\d{3})+)$`)
	oneGroup      = lazyRegexp(`^[1-9]\d{0,2}[,.]\d{3}$`)
	floatSpelling = lazyRegexp(`^(\d+)(?:[.,](\d+))?(?:[eE]\+?(\d{1,3}))?$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// parseWhole reads a whole number of at most largest. It accepts the spellings
// that spreadsheets and pandas save, unless they have lost digits.
func parseWhole(text string, largest uint64) (uint64, error) {
	value, err := strconv.ParseUint(text, 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		digits, spellErr := plainDigits(text)
		if spellErr != nil {
			return 0, spellErr
		}
		value, err = strconv.ParseUint(digits, 10, 64)
	}
	switch {
	case value == roundedFullMask || err != nil && strings.HasSuffix(text, "000"):
		return 0, lostDigits(text)
	case err != nil || value > largest:
		return 0, fmt.Errorf("%s is out of range (0 to %d)", text, largest)
	}
	return value, nil
}

func plainDigits(text string) (string, error) {
	if groupedDigits().MatchString(text) {
		return strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, text), nil
	}
	if oneGroup().MatchString(text) {
		return "", fmt.Errorf("%s may hold a decimal mark or a thousands separator; save the file without either", text)
	}
	parts := floatSpelling().FindStringSubmatch(text)
	if parts == nil {
		return "", fmt.Errorf("%.40q is not a whole number of 0 or more", text)
	}
	digits, point := parts[1]+parts[2], len(parts[1])
	if exponent, err := strconv.Atoi(parts[3]); err == nil {
		point += exponent
	}
	if point > len(digits) {
		return "", lostDigits(text)
	}
	if _, err := strconv.ParseUint(digits[:point], 10, floatBits); err != nil {
		return "", lostDigits(text)
	}
	if strings.Trim(digits[point:], "0") != "" {
		return "", fmt.Errorf("%s is not a whole number", text)
	}
	return digits[:point], nil
}

func lostDigits(text string) error {
	return fmt.Errorf("%s has lost digits: a spreadsheet or another program saved it as a floating-point number; "+
		"use the original file, or import the column as text", text)
}

// parseReal reads a number, also with a decimal comma or in groups of digits.
func parseReal(text string) (float64, error) {
	if whole, err := parseWhole(text, math.MaxUint64); err == nil {
		return float64(whole), nil
	} else if strings.Contains(text, ",") && oneGroup().MatchString(text) {
		return 0, err
	}
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return value, nil
}
