package timed

import (
	"sync"

	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

// bodies are the registers of waves that the emulator is done with. A worker
// keeps the last it had, which is still in the host's cache, and shares the rest.
type bodies struct {
	sync.Mutex
	spare []*dispatch.Wave
}

func (u *unit) takeBody() (body *dispatch.Wave) {
	w, shared := u.worker, &u.run.bodies
	if body, w.spareBody = w.spareBody, nil; body != nil {
		return body
	}
	shared.Lock()
	if last := len(shared.spare) - 1; last >= 0 {
		body, shared.spare = shared.spare[last], shared.spare[:last]
	}
	shared.Unlock()
	if body == nil {
		body = &w.bodies.Take(1)[0]
		body.VGPR = w.vgprs.Take(u.run.Code.VGPRs + u.run.AGPRs)
	}
	return body
}

func (u *unit) releaseBody(w *wave) {
	if older := u.worker.spareBody; older != nil {
		shared := &u.run.bodies
		shared.Lock()
		shared.spare = append(shared.spare, older)
		shared.Unlock()
	}
	u.worker.spareBody, w.body = w.body, nil
}
