package timed

import (
	"slices"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/sampler/record"
)

// simdOrders holds, for each choice of dispatch.simd_order, the order in which a unit's SIMDs are given waves.
var simdOrders = [...][maxSIMDs]uint8{chip.Alternating: {0, 2, 1, 3}, chip.Ascending: {0, 1, 2, 3}}

// A dispatcher deals workgroups to the dies in turn. Each die starts its own
// in order, on the next shader engine and unit that has room.
type dispatcher struct {
	run               *run
	dies              []*die
	started, finished int64
}

type die struct {
	*dispatcher
	engines []*engine
	turn    int
	// group is the next workgroup that this die starts, and at the earliest cycle for that.
	group, at int64
	// picks, in an excerpt, replaces group.
	picks    []int32
	releases []release // by time
	sorted   bool
	// order and unsorted are room for sorting.
	order    []int64
	unsorted []release
}

type engine struct {
	units      []*resources
	turn, open int
	free       int64
}

// resources are what is free in a unit, as far as the dispatcher has heard.
type resources struct {
	die    *die
	engine *engine
	agenda *agenda
	index  int
	place  record.HardwareID

	slots [maxSIMDs]int
	// shares holds what is free in each part of the unit that takes whole workgroups.
	shares          [memsys.MaxCUs]share
	turn, shareTurn int
	open            bool
	// expected counts the releases that are on their way.
	expected int
}

type share struct{ waves, groups int }

// A release frees one wave's resources and, for the last wave, its workgroup's.
type release struct {
	at        int64
	resources *resources
	simd      uint8
	last      bool
}

// Dies returns how many dies take workgroups, each in turn.
func Dies(c *chip.Chip) int { return min(c.XCDs, c.Units()) }

func newDispatcher(r *run) *dispatcher {
	c := r.Chip
	d := &dispatcher{run: r}
	for i := range Dies(c) {
		d.dies = append(d.dies, &die{dispatcher: d, group: int64(i)})
		if r.Excerpt != nil {
			d.dies[i].picks = r.Excerpt.Dealt[i]
		}
	}
	all, agendas := make([]resources, c.Units()), make([]agenda, c.Units())
	for index := range all {
		chiplet, local := index%len(d.dies), index/len(d.dies)
		die := d.dies[chiplet]
		if local < c.ShaderEngines {
			die.engines = append(die.engines, new(engine))
		}
		e := die.engines[local%c.ShaderEngines]
		all[index] = resources{die: die, engine: e, agenda: &agendas[index], index: index}
		agendas[index] = agenda{next: never, resources: &all[index]}
		free := &all[index]
		free.place = record.HardwareID{
			Chiplet: uint8(chiplet), ShaderEngine: uint8(local % c.ShaderEngines),
			ShaderArray: uint8(len(e.units) / c.UnitsPerArray), CU: uint8(len(e.units) % c.UnitsPerArray),
		}
		for simd := range c.Unit.SIMDs {
			free.slots[simd] = r.Occupancy.WavesPerSIMD
			share := free.shareOf(uint8(simd))
			share.waves, share.groups = share.waves+r.Occupancy.WavesPerSIMD, r.Occupancy.Groups/r.Occupancy.Shares
		}
		free.update()
		e.units = append(e.units, free)
	}
	return d
}

// next returns the first cycle at which a workgroup may start.
func (d *dispatcher) next() int64 {
	next := int64(never)
	for _, die := range d.dies {
		if die.hasWork() {
			next = min(next, die.next())
		}
	}
	return next
}

// place starts the workgroups that can start before a cycle.
func (d *dispatcher) place(before int64) {
	for _, die := range d.dies {
		die.place(before)
	}
}

func (d *die) hasWork() bool {
	return len(d.picks) > 0 || d.run.Excerpt == nil && d.group < d.run.groups
}

// takeGroup returns the number of the die's next workgroup or, in an excerpt, the index of its next pick.
func (d *die) takeGroup() (group int64) {
	if d.started++; d.run.Excerpt != nil {
		group, d.picks = int64(d.picks[0]), d.picks[1:]
		return group
	}
	group, d.group = d.group, d.group+int64(len(d.dies))
	return group
}

func (d *die) next() int64 {
	if !d.sorted {
		d.sortReleases()
	}
	next := int64(never)
	if e := d.openEngine(); e >= 0 {
		next = max(d.at, d.engines[e].free)
	}
	if len(d.releases) > 0 {
		next = min(next, d.releases[0].at)
	}
	return next
}

// sortReleases orders them by time, and otherwise as they were heard of. Sorting numbers is several times faster than sorting releases.
func (d *die) sortReleases() {
	const indexBits = 20
	d.order, d.unsorted = d.order[:0], append(d.unsorted[:0], d.releases...)
	for i := range d.releases {
		d.order = append(d.order, (d.releases[i].at-d.releases[0].at)<<indexBits|int64(i))
	}
	slices.Sort(d.order)
	for i, key := range d.order {
		d.releases[i] = d.unsorted[key&(1<<indexBits-1)]
	}
	d.sorted = true
}

func (d *die) openEngine() int {
	for i := range d.engines {
		if e := (d.turn + i) % len(d.engines); d.engines[e].open > 0 {
			return e
		}
	}
	return -1
}

func (d *die) place(before int64) {
	storage := d.releases
	for d.hasWork() {
		at := d.next()
		if at >= before {
			break
		}
		d.at = max(d.at, at)
		if len(d.releases) > 0 && d.releases[0].at <= at {
			d.releases[0].apply()
			d.releases = d.releases[1:]
			continue
		}
		e := d.openEngine()
		d.start(d.engines[e])
		d.turn = e + 1
	}
	d.releases = append(storage[:0], d.releases...)
}

func (d *die) start(e *engine) {
	for !e.units[e.turn%len(e.units)].open {
		e.turn++
	}
	free := e.units[e.turn%len(e.units)]
	e.turn++
	r := d.run
	if free.agenda.unit == nil {
		free.agenda.unit = newUnit(r, free.agenda, free.index, free.place)
		r.used = append(r.used, free.agenda)
	}
	group, waves, share := d.takeGroup(), r.WavesPerGroup(), free.openShare()
	free.shareTurn++
	for i := range waves {
		at := r.model.onSlot(d.at + int64(i*r.Chip.Dispatch.WaveCycles))
		free.agenda.unit.residents.expect(arrival{at: at, group: group, index: uint8(i), simd: free.takeSlot(share)})
	}
	share.groups--
	free.update()
	e.free = d.at + int64(max(r.Chip.Dispatch.WorkgroupCycles, waves*r.Chip.Dispatch.WaveCycles))
}

func (r *resources) shareOf(simd uint8) *share {
	run := r.die.run
	return &r.shares[int(simd)*run.Occupancy.Shares/run.Chip.Unit.SIMDs]
}

// openShare returns the next share in turn that has room for a workgroup, or nil.
func (r *resources) openShare() *share {
	run := r.die.run
	for i := range run.Occupancy.Shares {
		if s := &r.shares[(r.shareTurn+i)%run.Occupancy.Shares]; s.groups > 0 && s.waves >= run.WavesPerGroup() {
			return s
		}
	}
	return nil
}

func (r *resources) takeSlot(from *share) uint8 {
	for ; ; r.turn++ {
		if simd := simdOrders[r.die.run.Chip.Dispatch.SIMDOrder][r.turn%maxSIMDs]; r.slots[simd] > 0 && r.shareOf(simd) == from {
			r.slots[simd]--
			from.waves--
			r.turn++
			return simd
		}
	}
}

func (r *resources) update() {
	open := r.openShare() != nil
	if open && !r.open {
		r.engine.open++
	} else if r.open && !open {
		r.engine.open--
	}
	r.open = open
}

// mayReceive reports whether the unit can get a workgroup before it ends another wave.
func (r *resources) mayReceive() bool { return r.die.hasWork() && (r.open || r.expected > 0) }

// hear takes a unit's releases.
func (r *resources) hear(releases []release) {
	for _, freed := range releases {
		if freed.last {
			r.die.finished++
		}
	}
	if r.die.hasWork() && len(releases) > 0 {
		r.die.releases, r.die.sorted = append(r.die.releases, releases...), false
		r.expected += len(releases)
	}
}

func (freed release) apply() {
	r := freed.resources
	r.slots[freed.simd]++
	share := r.shareOf(freed.simd)
	share.waves++
	r.expected--
	if freed.last {
		share.groups++
	}
	r.update()
}
