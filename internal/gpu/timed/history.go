package timed

// lookBack is how many issued instructions a wave remembers.
const lookBack = 16

// A step names what a wave issued: an op, or any jump to an op. Ops that lie
// 32,768 apart share a name, which can at worst cost a wave one needless wait.
type step uint16

const stepBits = 16

func stepOf(o *op) step { return step(2 * o.Index) }
func jumpTo(o *op) step { return step(2*o.Index + 1) }

// A dependency holds an instruction until some cycles after an earlier step.
// Those of all paths are found once, and each binds only a wave that came its way.
type dependency struct {
	cycles int32
	step   step
	// back counts issued instructions: 1 is the one before.
	back uint8
}

// A history holds a wave's last steps, each below the cycle of its issue.
type history struct {
	count uint8
	steps [lookBack]int64
}

func (h *history) add(s step, now int64) {
	h.count++
	h.amend(s, now)
}

// amend replaces the newest step.
func (h *history) amend(s step, now int64) { h.steps[h.count%lookBack] = now<<stepBits | int64(s) }

// allows returns the first cycle, from a given one, that meets some dependencies.
func (h *history) allows(dependencies []dependency, from int64) int64 {
	for _, d := range dependencies {
		if past := h.steps[(h.count-d.back+1)%lookBack]; step(past) == d.step {
			from = max(from, past>>stepBits+int64(d.cycles))
		}
	}
	return from
}
