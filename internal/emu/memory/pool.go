package memory

import "fmt"

// A Pool maps the host's memory as a caching allocator would place it: a mapping takes the
// addresses of the last one of its size that has ended. A loop's temporary thus keeps
// its address, wherever the host puts it.
type Pool struct {
	space  *Space
	mapped map[uint64]*Region
	// vacated holds, by size, regions that have been unmapped.
	vacated map[int][]*Region
}

// NewPool returns an empty pool.
func NewPool(s *Space) *Pool { return &Pool{s, map[uint64]*Region{}, map[int][]*Region{}} }

// Map adds the caller's memory as a region at a simulated address.
func (p *Pool) Map(name string, data []byte) (r *Region) {
	for stack := p.vacated[len(data)]; r == nil && len(stack) > 0; p.vacated[len(data)] = stack {
		last := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if p.space.overlapping(last.Base, last.Base+uint64(len(data))) == nil {
			r = p.space.insert(&Region{Name: name, Base: last.Base, Data: data, stable: last.stable})
		}
	}
	if r == nil {
		r = p.space.Map(name, data)
	}
	p.mapped[r.Base] = r
	return r
}

// Unmap ends the mapping that starts at base.
func (p *Pool) Unmap(base uint64) error {
	r := p.mapped[base]
	if r == nil {
		return fmt.Errorf("no mapping starts at %#x", base)
	}
	delete(p.mapped, base)
	p.vacated[len(r.Data)] = append(p.vacated[len(r.Data)], r)
	return p.space.Free(base)
}
