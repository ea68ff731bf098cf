package execution

import (
	"strings"

	"golang.org/x/exp/trace"
)

// A collector is the state of the program's heap and GC.
type collector struct {
	heap, goal float64
	collecting bool
	awaitsGoal bool // a cycle has begun, and not yet set the next one's goal
	stopped    bool // the world is, for the collector
	markedAt   float64
}

func (t *tally) metric(m trace.Metric) {
	if m.Value.Kind() != trace.ValueUint64 {
		return
	}
	switch value := float64(m.Value.Uint64()); m.Name {
	case "/sched/gomaxprocs:threads":
		t.Procs = int(min(value, 1<<16))
	case "/memory/classes/heap/objects:bytes":
		if t.heap > 0 {
			t.Allocated += max(0, value-t.heap)
		}
		t.heap = value
	case "/gc/heap/goal:bytes":
		// A cycle's last acts, with the world stopped, are to set the heap to what it marked, and then the goal.
		if t.goal = value; t.awaitsGoal && t.stopped {
			if t.awaitsGoal = false; len(t.Cycles) < maxRecords {
				t.Cycles = append(t.Cycles, Cycle{t.now - t.markedAt, t.heap, t.goal})
			}
		}
	}
}

// stretch follows the start or end of a range.
func (t *tally) stretch(e *trace.Event) {
	r, begins := e.Range(), e.Kind() != trace.EventRangeEnd
	switch {
	case r.Name == "GC concurrent mark phase":
		if begins && !t.collecting {
			t.GCs, t.markedAt, t.awaitsGoal = t.GCs+1, t.now, true
		}
		t.collecting = begins
	case r.Name == "GC mark assist":
		if g := t.goroutines[r.Scope.Goroutine()]; g != nil && begins == (g.assist == nil) {
			t.count(g, -1)
			if g.assist = nil; begins {
				g.assist = t.table.place(e.Stack())
			}
			t.count(g, +1)
		}
	case strings.HasPrefix(r.Name, "stop-the-world (GC"):
		t.stopped = begins
	}
}
