package memsys

import "testing"

func TestSearchFindsEveryWay(t *testing.T) {
	for _, ways := range []int{1, 4, 8, 12, 16, 64} {
		set := make([]Line, ways)
		for filled := range set {
			// The lower bits, all set, must not look like part of a tag.
			set[filled] = Line(filled+1)<<keyShift | (1<<keyShift - 1)
			for way := range set {
				want := way
				if way > filled {
					want = -1
				}
				if got := search(set, uint32(way+1)); got != want {
					t.Fatalf("with %d of %d ways filled, way %d was found at %d", filled+1, ways, way, got)
				}
			}
		}
	}
}
