package batch

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxShards bounds the number of shards.
const MaxShards = 100_000

// A Shard is every Count-th item from Index. The zero value is all items.
type Shard struct{ Index, Count int }

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || i < 0 || i >= n || n > MaxShards {
		return Shard{}, fmt.Errorf("a shard is I/N, with I from 0 to N-1 and N at most %d; %q given", MaxShards, text)
	}
	return Shard{i, n}, nil
}
