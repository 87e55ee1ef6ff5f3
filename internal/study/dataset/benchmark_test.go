package dataset

import (
	"testing"

	"github.com/wavesim/wavesim/internal/study/batch"
)

// BenchmarkStandard builds a fiftieth of the standard dataset.
func BenchmarkStandard(b *testing.B) {
	spec, err := Read(b.Context(), "../../../fixtures/datasets/standard.toml")
	for err == nil && b.Loop() {
		_, err = spec.Build(b.Context(), batch.Options{Dir: b.TempDir(), Shard: batch.Shard{Count: 50}})
	}
	if err != nil {
		b.Fatal(err)
	}
}
