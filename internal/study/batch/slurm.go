package batch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/base/output"
)

// DefaultMaxArraySize is the most tasks that Slurm allows a job array, unless slurm.conf says otherwise.
const DefaultMaxArraySize = 1001

// SlurmShard returns this task's place in a Slurm job array, or all items outside one.
func SlurmShard(getenv func(string) string) (Shard, error) {
	number := func(name string) int {
		n, _ := strconv.Atoi(getenv("SLURM_ARRAY_TASK_" + name))
		return n
	}
	if getenv("SLURM_ARRAY_TASK_ID") == "" {
		return Shard{}, nil
	}
	step, count := cmp.Or(number("STEP"), 1), number("COUNT")
	index := (number("ID") - number("MIN")) / step
	if gaps := getenv("SLURM_ARRAY_TASK_MAX") != "" && number("MAX") != number("MIN")+(count-1)*step; gaps || index < 0 || index >= count {
		return Shard{}, errors.New("the tasks of this Slurm array are not evenly numbered; give --shard I/N")
	}
	return Shard{index, count}, nil
}

// WriteSlurmScript writes an sbatch script into dir that runs a command as a job
// array, and returns its path. The task that ends last merges the shards.
func WriteSlurmScript(dir string, shards, threads int, command []string) (string, error) {
	if shards < 1 || shards > MaxShards {
		return "", limit.Errorf("the number of shards must be from 1 to %d; %d given", MaxShards, shards)
	}
	logs := filepath.Join(dir, stateFolder)
	if err := output.MakeDir(logs); err != nil {
		return "", err
	}
	var words []string
	for _, word := range command {
		words = append(words, quote(word))
	}
	// The shell names the log, because #SBATCH lines cannot quote every path.
	const script = `#!/bin/sh
#SBATCH --job-name=wavesim
#SBATCH --array=0-%d
#SBATCH --cpus-per-task=%d
#SBATCH --output=/dev/null
# The folder must be on a file system that all tasks share. Submit again to resume.
exec %s --shard "$SLURM_ARRAY_TASK_ID/%d" --threads "$SLURM_CPUS_PER_TASK" >%s"$SLURM_ARRAY_TASK_ID.log" 2>&1
`
	path := filepath.Join(dir, "job.sbatch")
	return path, output.Write(path, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, script, shards-1, max(threads, 1), strings.Join(words, " "), shards, quote(filepath.Join(logs, "shard-")))
		return err
	})
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
