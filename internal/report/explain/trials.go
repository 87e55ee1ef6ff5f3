package explain

import (
	"strings"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// Trials returns the speed-up, time, name and change of each what-if run of a kernel.
// Those that gain too little to advise share the last row.
func Trials(k *profile.Kernel) (rows [][4]string) {
	var slight []string
	for _, t := range k.Trials {
		speedUp, kind := k.SpeedUps[t.ID], "limit "
		if t.IsEdit {
			kind = "edit "
		}
		if speedUp < minGain {
			slight = append(slight, t.ID)
		} else {
			rows = append(rows, [4]string{Times(speedUp), Duration(float64(k.Nanoseconds) / speedUp), kind + t.ID, t.Change})
		}
	}
	if slight != nil {
		rows = append(rows, [4]string{"<" + Times(minGain), "", "the rest", strings.Join(slight, ", ")})
	}
	return rows
}
