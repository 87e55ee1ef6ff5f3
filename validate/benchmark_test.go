package validate_test

import (
	"os"
	"testing"

	"github.com/wavesim/wavesim/internal/testkit/testcapture"
	"github.com/wavesim/wavesim/validate"
)

func BenchmarkFiles(b *testing.B) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 200_000, Copies: 30})
	for _, format := range []string{"json", "csv", "parquet", "arrow"} {
		b.Run(format, func(b *testing.B) {
			path := testcapture.Write(b, "run."+format, c, samples)
			info, err := os.Stat(path)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if result, err := validate.Files(b.Context(), []string{path}, validate.Options{}); err != nil || !result.Passed {
					b.Fatal(err, result)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(samples)), "ns/sample")
			b.ReportMetric(float64(info.Size())/float64(len(samples)), "B/sample")
		})
	}
}
