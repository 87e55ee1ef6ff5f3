package advice_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/wavesim/wavesim/internal/base/advice"
)

func TestOnlyTheCommandsOwnFlagsAreAdvised(t *testing.T) {
	err := advice.With(advice.With(errors.New("no target\n  at k.s:1"), "target", "give --target"), "chip", "give --chip")
	err = fmt.Errorf("k.s: %w", err)
	for flag, want := range map[string]string{
		"target": "k.s: no target; give --target\n  at k.s:1",
		"chip":   "k.s: no target; give --chip\n  at k.s:1",
		"grid":   "k.s: no target\n  at k.s:1",
	} {
		if got := advice.Text(err, func(name string) bool { return name == flag }); got != want {
			t.Errorf("with --%s: %q, want %q", flag, got, want)
		}
	}
}
