package gctune

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// A model is a process on one CPU, with a pacer that is always on time.
type model struct {
	*policy
	reading
	budget budget
	plan   plan
	heap   int64

	cycleCPU float64 // the seconds that a cycle takes
	peak     int64   // of the heap
}

const modelOverhead = 8 * mib

func newModel(opts Options, live int64, cycle time.Duration, b budget) *model {
	m := &model{budget: b, heap: live, cycleCPU: cycle.Seconds()}
	m.reading = reading{at: time.Unix(0, 0), live: live, roots: mib / 4, overhead: modelOverhead, percent: 100}
	m.policy = newPolicy(opts, m.reading)
	m.tune()
	return m
}

func (m *model) tune() {
	m.plan = m.decide(m.reading, m.budget)
	m.goal = max(min(goalAt(m.plan.percent, m.reading), goalUnder(m.plan.softLimit, m.overhead)), m.live)
}

// run keeps the program busy for a share of each millisecond, in which it allocates
// 256 MiB a second.
func (m *model) run(d time.Duration, busy float64) {
	start, userCPU := m.at, m.userCPU
	m.peak = 0
	for step := 1; m.at.Sub(start) < d; step++ {
		garbage := int64(busy * 256 * mib / 1000)
		m.at, userCPU = m.at.Add(time.Millisecond), userCPU+busy/1000
		m.allocated, m.heap = m.allocated+garbage, m.heap+garbage
		m.peak = max(m.peak, m.heap)
		if garbage > 0 && m.heap >= m.goal {
			m.at = m.at.Add(time.Duration(m.cycleCPU * float64(time.Second)))
			m.cycles, m.heap = m.cycles+1, m.live
			m.gcCPU, m.userCPU, m.allCPU = m.gcCPU+m.cycleCPU, userCPU, float64(m.at.UnixNano())/1e9
			m.tune()
		} else if step%250 == 0 {
			m.tune()
		}
	}
}

func (m *model) expect(t *testing.T, reason Reason, leastMiB, mostMiB int64) {
	t.Helper()
	if m.plan.reason != reason || m.goal < leastMiB*mib || m.goal > mostMiB*mib {
		t.Errorf("the goal is %d MiB for %q, want %d to %d for %q", m.goal/mib, m.plan.reason, leastMiB, mostMiB, reason)
	}
}

func limited(n int64) budget { return budget{limit: n * mib, source: sourceCgroup} }

func TestFloorFollowsCost(t *testing.T) {
	m := newModel(Options{TargetCPU: 0.05}, 20*mib, 50*time.Millisecond, limited(4096))
	m.expect(t, Floor, 64, 65)

	// 50 ms is 5% of a cycle in which the program runs for 950 ms, and makes 243 MiB.
	m.run(20*time.Second, 1)
	m.expect(t, Floor, 255, 270)
	m.run(5*time.Second, 0)
	m.expect(t, Floor, 255, 270)
	m.run(6*time.Second, 0)
	m.expect(t, Floor, 64, 65)

	m.run(time.Second, 1)
	m.expect(t, Floor, 255, 270)
	m.cycleCPU /= 2
	m.run(25*time.Second, 1)
	m.expect(t, Floor, 135, 150)
}

func TestFloorStaysWhenCheapOrFixed(t *testing.T) {
	cheap := newModel(Options{}, 2*mib, time.Millisecond, limited(4096))
	cheap.run(time.Minute, 1)
	cheap.expect(t, Floor, 64, 65)

	fixed := newModel(Options{Floor: 32 * mib}, 2*mib, 50*time.Millisecond, limited(4096))
	fixed.run(time.Minute, 1)
	fixed.expect(t, Floor, 32, 33)
}

func TestFloorHasABound(t *testing.T) {
	for want, b := range map[int64]budget{1024: {}, 500: {2400 * mib, 400 * mib, sourceMachine}} {
		m := newModel(Options{}, 100*mib, time.Second, b)
		m.run(2*time.Minute, 1)
		m.expect(t, Floor, want, want+2)
	}
}

func TestLargeQuietHeapIsLeftAlone(t *testing.T) {
	for name, m := range map[string]struct {
		cycle time.Duration
		busy  float64
	}{"cheap cycles": {5 * time.Millisecond, 1}, "rare cycles": {time.Second, 0.02}} {
		model := newModel(Options{}, 500*mib, m.cycle, budget{})
		model.run(10*time.Minute, m.busy)
		if want := (plan{100, math.MaxInt64, LiveHeap}); model.plan != want || model.cycles < 3 {
			t.Errorf("%s: %+v after %d cycles", name, model.plan, model.cycles)
		}
	}
}

func TestLoadingRaisesNoFloor(t *testing.T) {
	m := newModel(Options{}, 32*mib, 0, budget{})
	for range 4 {
		m.at, m.cycles = m.at.Add(time.Second), m.cycles+1
		m.allocated, m.live = m.allocated+2*m.live, 2*m.live
		m.gcCPU, m.userCPU, m.allCPU = m.gcCPU+0.5, m.userCPU+0.5, m.allCPU+1
		m.tune()
	}
	m.expect(t, LiveHeap, 1024, 1025)
}

func TestCollectsHarderNearTheLimit(t *testing.T) {
	m := newModel(Options{}, 700*mib, time.Second, limited(1024))
	m.run(time.Minute, 1)
	m.expect(t, Limit, 900, 940)

	m.budget.outside = 100 * mib
	m.run(time.Second, 1)
	m.expect(t, Limit, 800, 840)
}

func TestSoftLimitYields(t *testing.T) {
	t.Run("its margin, if that is enough", func(t *testing.T) {
		m := newModel(Options{}, 850*mib, time.Second, limited(1024))
		m.run(time.Minute, 1)
		m.expect(t, Exhausted, 950, 1024-modelOverhead/mib)
	})
	t.Run("no more while collection is cheap", func(t *testing.T) {
		m := newModel(Options{}, 922*mib, time.Second, limited(1024))
		m.run(10*time.Minute, 0.02)
		m.expect(t, Exhausted, 950, 1024-modelOverhead/mib)
	})
	t.Run("the rest rather than thrash, and takes it back", func(t *testing.T) {
		m := newModel(Options{}, 922*mib, time.Second, limited(1024))
		m.run(time.Minute, 1)
		m.expect(t, Exhausted, 1400, 2*922+1)
		m.run(20*time.Minute, 0.02)
		m.expect(t, Exhausted, 950, 1024-modelOverhead/mib)
		m.live = 600 * mib
		m.run(time.Second, 1)
		m.expect(t, Limit, 900, 940)
	})
	t.Run("when all the memory is outside", func(t *testing.T) {
		m := newModel(Options{}, 2*mib, 5*time.Millisecond, budget{100 * mib, 120 * mib, sourceCgroup})
		m.run(time.Minute, 1)
		m.expect(t, Exhausted, 3, 7)
	})
}

func TestFloorLeavesRoomForALateCycle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.Int64Range(64, 4096).Draw(t, "limit")
		opts := Options{Floor: rapid.Int64Range(1, 2*limit).Draw(t, "floor") * mib}
		m := newModel(opts, rapid.Int64Range(mib, limit*mib/2).Draw(t, "live"), 0, limited(limit))
		fence, begins := goalUnder(m.plan.softLimit, modelOverhead), m.live+(m.goal-m.live)*7/10
		jump := float64(limit*mib/2-modelOverhead) / float64(m.live)

		// The pacer, step by step: the cycle goes on until the heap meets the stretched goal.
		heap := begins
		for float64(heap-begins) < jump*float64(min(m.goal, fence-max(heap-fence, 0))-begins) {
			heap += mib / 4
		}
		if m.plan.percent > 100 && modelOverhead+heap > limit*mib {
			t.Fatalf("%+v lets a jump reach %d MiB", m.plan, heap/mib)
		}
	})
}

func TestFenceFallsAsMemoryIsGivenBack(t *testing.T) {
	m := newModel(Options{Floor: 64 * mib}, 2*mib, 0, limited(1024))
	fence := m.plan.softLimit
	for _, step := range []struct{ softLimit, mapped, want int64 }{
		{960 * mib, 500 * mib, 500 * mib},
		{500 * mib, 400 * mib, 400 * mib},
		{400 * mib, 500 * mib, 400 * mib}, // a late cycle does not push it up
		{400 * mib, 20 * mib, fence},
	} {
		m.softLimit, m.mapped = step.softLimit, step.mapped
		if m.tune(); m.plan.softLimit != step.want || m.lag != step.want-fence {
			t.Errorf("%+v gave %+v, with a lag of %d", step, m.plan, m.lag)
		}
	}
	m.softLimit, m.mapped = math.MaxInt64, 2048*mib
	if m.tune(); m.plan.softLimit > 960*mib {
		t.Errorf("memory held over the limit gave %+v", m.plan)
	}
}

func TestFloatingGarbageIsNoReasonToGoOver(t *testing.T) {
	for garbage, yields := range map[int64]bool{40 * mib: false, 8 * mib: true} {
		var c ceiling
		r := reading{live: 220 * mib, overhead: modelOverhead}
		c.place(r, 256*mib)
		c.learn(cost{span: 2 * time.Second, load: 0.6, garbage: garbage})
		if space := c.place(r, 256*mib); space.softLimit > 256*mib != yields {
			t.Errorf("with %d MiB of garbage a cycle: %+v", garbage/mib, space)
		}
	}
}

func TestNeverOverWhereTheDefaultsFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.Int64Range(48, 4096).Draw(t, "limit")
		m := newModel(Options{}, mib, 0, limited(limit))
		for range 4 {
			m.live = rapid.Int64Range(mib, (limit*mib-modelOverhead-mib)/2).Draw(t, "live")
			m.cycleCPU = rapid.Float64Range(0.001, 2).Draw(t, "cycle")
			m.heap = m.live
			m.run(10*time.Second, rapid.Float64Range(0, 1).Draw(t, "busy"))
			if m.peak+modelOverhead > limit*mib {
				t.Fatalf("the heap reached %d MiB, under %+v", m.peak/mib, m.plan)
			}
		}
	})
}

func TestPercentForIsTheLeastThatReachesTheGoal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := reading{live: rapid.Int64Range(0, 1<<34).Draw(t, "live"), roots: rapid.Int64Range(1, 1<<28).Draw(t, "roots")}
		goal := goalAt(100, r) + rapid.Int64Range(1, 1<<36).Draw(t, "more")
		if percent := percentFor(goal, r); goalAt(percent, r) < goal-1 || goalAt(percent-1, r) > goal {
			t.Fatalf("GOGC=%d gives %d, for %d", percent, goalAt(percent, r), goal)
		}
	})
}
