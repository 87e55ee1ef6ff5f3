package suggest

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"l2.latency", "dram.latency", "dram.bandwidth"}
	for typed, want := range map[string]string{"dram.latncy": names[1], "dram_bandwidth": names[2], "l2latency": names[0]} {
		if got := Nearest(typed, names); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}
