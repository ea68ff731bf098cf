package shed

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// A backend does work, and says how it ended.
type backend interface {
	serve(w *world, from *crowd, done func(Outcome))
}

// work draws the time that a request needs.
type work func(*rand.Rand) time.Duration

const ms = time.Millisecond

func even(d time.Duration) work {
	return func(r *rand.Rand) time.Duration { return time.Duration(float64(d) * (0.98 + 0.04*r.Float64())) }
}

func mixed(quick, slow time.Duration, slowShare float64) work {
	return func(r *rand.Rand) time.Duration {
		if r.Float64() < slowShare {
			return slow
		}
		return quick
	}
}

// logNormal with a sigma of 1.5 has a p99 of 33 times its median.
func logNormal(mean time.Duration, sigma float64) work {
	return func(r *rand.Rand) time.Duration {
		return time.Duration(float64(mean) * math.Exp(sigma*r.NormFloat64()-sigma*sigma/2))
	}
}

// A pool is workers behind a queue with no bound.
type pool struct {
	workers  int
	work     work
	failing  float64 // the share of requests that fail at once
	failure  Outcome
	maxQueue int // past which it refuses, if not 0

	busy  int
	queue []func()
}

const plenty = math.MaxInt

func (p *pool) serve(w *world, from *crowd, done func(Outcome)) {
	need := p.work
	if from.work != nil {
		need = from.work
	}
	switch {
	case from.bypass:
		w.after(need(w.rand), func() { done(Served) })
	case p.failing > 0 && w.rand.Float64() < p.failing:
		w.after(ms/5, func() { done(p.failure) })
	case p.maxQueue > 0 && len(p.queue) >= p.maxQueue:
		w.after(ms/5, func() { done(Overloaded) })
	default:
		p.queue = append(p.queue, func() {
			w.after(need(w.rand), func() { p.busy--; done(Served); p.next() })
		})
		p.next()
	}
}

func (p *pool) next() {
	for ; p.busy < p.workers && len(p.queue) > 0; p.queue = p.queue[1:] {
		p.busy++
		p.queue[0]()
	}
}

// shared is cores that all requests use at once.
type shared struct {
	cores  float64
	work   work
	thrash float64 // the share of speed lost for each further load of all the cores

	jobs    []job
	updated time.Duration
	version int
}

type job struct {
	left float64
	done func(Outcome)
}

func (s *shared) serve(w *world, _ *crowd, done func(Outcome)) {
	s.advance(w)
	s.jobs = append(s.jobs, job{s.work(w.rand).Seconds(), done})
	s.plan(w)
}

func (s *shared) speed() float64 {
	crowding := max(1, float64(len(s.jobs))/s.cores)
	return 1 / crowding / (1 + s.thrash*(crowding-1))
}

func (s *shared) advance(w *world) {
	progress := (w.now - s.updated).Seconds() * s.speed()
	for i := range s.jobs {
		s.jobs[i].left -= progress
	}
	s.updated = w.now
}

func (s *shared) plan(w *world) {
	s.version++
	if len(s.jobs) == 0 {
		return
	}
	first, version := 0, s.version
	for i, j := range s.jobs {
		if j.left < s.jobs[first].left {
			first = i
		}
	}
	w.after(duration(max(0, s.jobs[first].left)/s.speed()), func() {
		if version == s.version {
			s.advance(w)
			s.jobs[first].done(Served)
			s.jobs = slices.Delete(s.jobs, first, first+1)
			s.plan(w)
		}
	})
}

// A committer answers all that is waiting with one write, as a journal does.
type committer struct {
	write, each time.Duration

	busy  bool
	batch []func(Outcome)
}

func (c *committer) serve(w *world, _ *crowd, done func(Outcome)) {
	c.batch = append(c.batch, done)
	c.commit(w)
}

func (c *committer) commit(w *world) {
	if c.busy || len(c.batch) == 0 {
		return
	}
	batch := c.batch
	c.busy, c.batch = true, nil
	w.after(logNormal(c.write, 0.5)(w.rand)+time.Duration(len(batch))*c.each, func() {
		for _, done := range batch {
			done(Served)
		}
		w.after(c.each, func() { c.busy = false; c.commit(w) })
	})
}
