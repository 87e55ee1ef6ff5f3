package explain

import (
	"fmt"
	"strings"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// Percent writes a share with one decimal.
func Percent(share float64) string {
	if share > 0 && share < 0.0005 {
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// WholePercent writes a share without decimals. It keeps 0% for none and 100% for all.
func WholePercent(share float64) string {
	switch {
	case share > 0 && share <= 0.005:
		return "<1%"
	case share < 1 && share >= 0.995:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Times writes a speed-up.
func Times(speedUp float64) string { return fmt.Sprintf("%.2f×", speedUp) }

// Interval writes a confidence interval in percent.
func Interval(e profile.Estimate) string {
	return strings.Replace(fmt.Sprintf("%.1f–%.1f", 100*e.Low, 100*e.High), "100.0", "100", 2)
}

// TimeUnit returns the largest unit that a time fills, and its length in nanoseconds.
func TimeUnit(nanoseconds float64) (name string, length float64) {
	return unitFor(nanoseconds, "ns", "µs", "ms", "s")
}

// Duration writes a time to three digits.
func Duration(nanoseconds float64) string {
	name, length := TimeUnit(nanoseconds)
	return threeDigits(nanoseconds/length) + " " + name
}

// Bytes writes an amount of data to three digits.
func Bytes(n float64) string { return Scaled(n, "B") }

func unitFor(value float64, names ...string) (name string, size float64) {
	size = 1
	for len(names) > 1 && value >= 999.5*size {
		names, size = names[1:], size*1000
	}
	return names[0], size
}

func threeDigits(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
