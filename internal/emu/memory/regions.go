package memory

import (
	"slices"
	"sort"
)

// blockRegions bounds what one insertion or removal has to move.
const blockRegions = 512

// A regionList holds regions in the order of their bases, in blocks of which none is empty.
type regionList [][]*Region

// locate returns the block and the place in it of the last region that starts
// at or below addr. The place is -1, in block 0, if there is none.
func (l regionList) locate(addr uint64) (block, place int) {
	block = sort.Search(len(l), func(i int) bool { return l[i][0].Base > addr }) - 1
	if block < 0 {
		return 0, -1
	}
	regions := l[block]
	return block, sort.Search(len(regions), func(i int) bool { return regions[i].Base > addr }) - 1
}

// below returns the last region that starts at or below addr, or nil.
func (l regionList) below(addr uint64) *Region {
	if block, place := l.locate(addr); place >= 0 {
		return l[block][place]
	}
	return nil
}

// above returns the first region that starts above addr, or nil.
func (l regionList) above(addr uint64) *Region {
	switch block, place := l.locate(addr); {
	case block < len(l) && place+1 < len(l[block]):
		return l[block][place+1]
	case block+1 < len(l):
		return l[block+1][0]
	}
	return nil
}

func (l *regionList) insert(r *Region) {
	if len(*l) == 0 {
		*l = regionList{{r}}
		return
	}
	block, place := l.locate(r.Base)
	regions := slices.Insert((*l)[block], place+1, r)
	(*l)[block] = regions
	if half := blockRegions / 2; len(regions) > blockRegions {
		*l = slices.Replace(*l, block, block+1, slices.Clone(regions[:half]), slices.Clone(regions[half:]))
	}
}

// remove takes out a region that is in the list.
func (l *regionList) remove(r *Region) {
	block, place := l.locate(r.Base)
	if (*l)[block] = slices.Delete((*l)[block], place, place+1); len((*l)[block]) == 0 {
		*l = slices.Delete(*l, block, block+1)
	}
}
