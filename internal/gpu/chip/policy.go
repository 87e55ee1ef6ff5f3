package chip

// Policy is how a cache places and evicts lines.
type Policy struct {
	Ways        int         `key:"ways" unit:"lines" range:"1 64" doc:"associativity"`
	Replacement Replacement `key:"replacement" choices:"lru fifo random" default:"lru" doc:"which line leaves a full set"`
	SetHash     SetHash     `key:"set_hash" choices:"folded modulo scrambled" default:"folded" doc:"a line's set: its number turned by its higher bits, its number alone, or as if at random"`
	Streaming   Streaming   `key:"streaming" choices:"evict_first ignore bypass" default:"evict_first" doc:"what a line's non-temporal hint does"`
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

// The choices of a SetHash.
const (
	Folded SetHash = iota
	Modulo
	Scrambled
)

// The choices of Streaming. Only a vector L1 can be bypassed; other caches then evict first.
const (
	EvictFirst Streaming = iota
	Ignore
	Bypass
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
