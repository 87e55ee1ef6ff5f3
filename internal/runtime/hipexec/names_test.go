package hipexec

import (
	"strings"
	"testing"
)

// The forms are those of output_key.cpp and format_path.cpp in rocprofiler-sdk.
func TestOutputKeys(t *testing.T) {
	for name, value := range map[string]string{"SLURM_JOB_ID": "77", "SLURM_PROCID": "", "OMPI_COMM_WORLD_RANK": "3", "OMPI_COMM_WORLD_SIZE": "8", "CASE": "/a b/c"} {
		t.Setenv(name, value)
	}
	for name, want := range map[string]string{
		"%job%/%tag%_%rank%of%size%":      "77/app_3of8",
		"{pid}-%pid%-%p-%j%r%s":           "12-12-12-7738",
		"%env{CASE}%+$ENV{CASE}+%q{CASE}": "a_b_c+a_b_c+a_b_c",
		"100%_{mine}":                     "100%_{mine}",
	} {
		if got, err := (Output{Dir: name, Prefix: name}).expanded("app", 12); err != nil || got.Dir != want || got.Prefix != want {
			t.Errorf("%s gives %+v, %v; want %s", name, got, err, want)
		}
	}
	if _, err := (Output{Prefix: "%argv%"}).expanded("app", 12); err == nil || !strings.Contains(err.Error(), "%argv% is no key") {
		t.Errorf("a key that is not expanded gives %v", err)
	}
}
