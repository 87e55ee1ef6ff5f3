package hipexec

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/sampler/capture"
)

// Output says where a program's captures go. Dir and Prefix may hold rocprofv3's
// keys, such as %rank%, which keep the processes of a job from writing one file.
type Output struct {
	Dir, Prefix string
	Formats     []capture.Format
	// Progress starts a bar, for the further runs of --what-if. Its update may be nil.
	Progress func(what string) (update func(done, total int64), finish func())
}

// outputKey matches a variable of the environment, a named key, or a key's short form.
var outputKey = regexp.MustCompile(`%(?:env|ENV)\{(\w+)\}%|\$(?:env|ENV)\{(\w+)\}|%q\{(\w+)\}|%([a-z_]{3,}\d*)%|\{([a-z_]+)\}|%([hpjrs])`)

// firstSet returns the value of the first of some variables that has one.
func firstSet(names string) string {
	for name := range strings.FieldsSeq(names) {
		if value := os.Getenv(name); value != "" {
			return value
		}
	}
	return ""
}

func keyValues(program string, pid int) map[string]string {
	host, _ := os.Hostname() // an empty name will do
	process, job := strconv.Itoa(pid), cmp.Or(os.Getenv("SLURM_JOB_ID"), "0")
	size := cmp.Or(firstSet("OMPI_COMM_WORLD_SIZE MV2_COMM_WORLD_SIZE MPI_NRANKS MPI_LOCALNRANKS MPI_SIZE"), "1")
	rank := cmp.Or(firstSet("SLURM_PROCID OMPI_COMM_WORLD_RANK MV2_COMM_WORLD_RANK MPI_RANKID MPI_LOCALRANKID MPI_RANK"), "0")
	return map[string]string{
		"hostname": host, "tag": program, "pid": process, "job": job, "rank": rank, "size": size,
		"h": host, "p": process, "j": job, "r": rank, "s": size,
	}
}

func (o Output) expanded(program string, pid int) (_ Output, err error) {
	values := keyValues(program, pid)
	expand := func(key string) string {
		parts := outputKey.FindStringSubmatch(key)
		if variable := cmp.Or(parts[1:4]...); variable != "" {
			return strings.NewReplacer("/", "_", " ", "_", "\t", "_").Replace(strings.TrimLeft(os.Getenv(variable), "/ \t"))
		}
		value, known := values[cmp.Or(parts[4:]...)]
		if !known && key[0] == '%' {
			err = fmt.Errorf("%s is no key of an output name; the keys are %%hostname%%, %%pid%%, %%job%%, %%rank%%, %%size%%, %%tag%% and %%env{NAME}%%", key)
		}
		return cmp.Or(value, key)
	}
	o.Dir, o.Prefix = outputKey.ReplaceAllStringFunc(o.Dir, expand), outputKey.ReplaceAllStringFunc(o.Prefix, expand)
	return o, err
}
