package results

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func timed(family, name string, measured, simulated float64, variants ...Variant) Row {
	return Row{Chip: "c", Family: family, Name: name, Role: Application, Unit: Microseconds, Measured: measured, Simulated: simulated, Variants: variants}
}

func read(t *testing.T, text string) (Rows, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestTheErrorOfARateIsThatOfItsTime(t *testing.T) {
	if got := (Row{Unit: GBPerSecond, Measured: 100, Simulated: 200}).Error(); got != -0.5 {
		t.Errorf("twice the rate gives %v", got)
	}
}

func TestRowsSurviveTheirFile(t *testing.T) {
	rows := Rows{timed("f", "a", 2_911_000, 0.125, Variant{"dram.bandwidth=9", 3}), timed("f", "b", 1, 2)}
	rows[1].Extrapolated, rows[1].Budget, rows[1].Outside, rows[1].Source = true, 1000, true, "here, there"
	var b bytes.Buffer
	if err := rows.Write(&b); err != nil {
		t.Fatal(err)
	}
	if got, err := read(t, b.String()); err != nil || !reflect.DeepEqual(got, rows) {
		t.Errorf("%v: %+v", err, got)
	}
}

func TestRowsThatCannotBeScoredAreRefused(t *testing.T) {
	for _, line := range []string{"c,f,a,application,0,1", "c,f,a,application,1,NaN", "c,f,a,unknown,1,1", "c,,a,application,1,1"} {
		if _, err := read(t, "chip,family,name,role,measured,simulated\n"+line); err == nil || !strings.Contains(err.Error(), "rows.csv:2") {
			t.Errorf("%s gave %v", line, err)
		}
	}
}

func TestAFamilyHasNoSayInItsOwnFit(t *testing.T) {
	// The present value suits only a; the other suits only b.
	rows := Rows{timed("a", "a", 10, 10, Variant{"k=2", 15}), timed("b", "b", 10, 8, Variant{"k=2", 10})}
	if got := rows.LeftOut(); math.Abs(got[0].Simulated-15) > 1e-9 || got[1].Simulated != 8 {
		t.Errorf("%+v", got)
	}
}

func TestAChipsOnlyFamilyGetsNoFit(t *testing.T) {
	if got := (Rows{timed("a", "a", 10, 10, Variant{"k=0", 5}, Variant{"k=2", 11})}).LeftOut(); got[0].Simulated != 5 {
		t.Errorf("%+v", got)
	}
}

func TestOnlyPairsThatReallyDifferAreScored(t *testing.T) {
	rows := Rows{
		timed("f", "base", 100, 100), timed("f", "same", 95, 10),
		timed("f", "right", 50, 55), timed("f", "far", 50, 20), timed("f", "wrong", 200, 90),
	}
	var pairs []Pair
	for _, after := range []string{"same", "right", "far", "wrong", "absent"} {
		pairs = append(pairs, Pair{"c", "base", after})
	}
	if got := rows.pairTable(pairs); !strings.HasPrefix(got, "Of the 3 pairs that really differ by 10% or more, 2 have the right direction, and 1 ") {
		t.Error(got)
	}
}
