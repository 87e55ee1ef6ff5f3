package memory

import "testing"

func TestAPoolGivesATemporaryItsAddressAgain(t *testing.T) {
	s := NewSpace()
	pool := NewPool(s)
	first := pool.Map("first", make([]byte, 64))
	if err := pool.Unmap(first.Base); err != nil || s.Find(first.Base, 1) != nil || pool.Unmap(first.Base) == nil {
		t.Fatalf("the mapping has not ended: %v", err)
	}
	larger, again, other := pool.Map("larger", make([]byte, 65)), pool.Map("again", make([]byte, 64)), pool.Map("other", make([]byte, 64))
	if s.Find(first.Base, 64) != again || again.Stable(again.Base) != first.Stable(first.Base) {
		t.Errorf("a mapping of the same size lies at %#x, and the first lay at %#x", again.Base, first.Base)
	}
	if larger.Base == first.Base || other.Base == first.Base {
		t.Error("two mappings share an address")
	}
}
