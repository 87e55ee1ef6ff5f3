package chip

// Policy is how a cache places and evicts lines.
type Policy struct {
	Ways        int         `key:"ways" unit:"lines" range:"1 64" doc:"associativity"`
	Replacement Replacement `key:"replacement" choices:"lru fifo random" default:"lru" doc:"which line leaves a full set"`
	SetHash     SetHash     `key:"set_hash" choices:"folded modulo" default:"folded" doc:"whether higher address bits join a line's set number"`
	Streaming   Streaming   `key:"streaming" choices:"evict_first ignore" default:"evict_first" doc:"what a line's non-temporal hint does"`
}

// These are parameters with a name for a value. Their constants are in the order of the choices.
type (
	// Replacement says which line leaves a full set.
	Replacement uint8
	// SetHash says how an address picks a set.
	SetHash uint8
	// Streaming says what a non-temporal hint does.
	Streaming uint8
	// Arbitration says which of some ready waves of one priority issues.
	Arbitration uint8
	// SIMDOrder says in which order a unit's SIMDs get waves.
	SIMDOrder uint8
)

// The choices of a Replacement.
const (
	LRU Replacement = iota
	FIFO
	Random
)

// The first choices of a SetHash and of Streaming. The second turns each off.
const (
	Folded     SetHash   = 0
	EvictFirst Streaming = 0
)

// The choices of an Arbitration.
const (
	Oldest Arbitration = iota
	RoundRobin
)

// The choices of a SIMDOrder.
const (
	Alternating SIMDOrder = iota
	Ascending
)
