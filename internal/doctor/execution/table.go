package execution

import (
	"slices"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
)

// Past these, further stacks count as unknown and further records are dropped.
const (
	maxFrames     = 500_000
	maxRecords    = 50_000
	maxGoroutines = 2_000_000
	maxAncestors  = 3
)

// A place is a stack that is held once, with what the tally asks of it.
type place struct {
	stack     stacks.Stack
	root      string
	dials     bool
	interim   bool // it wakes a goroutine that at once waits again
	request   bool // starting this function marks a request
	ancestors int  // if it is an origin: how many go statements it has
}

// A table holds each stack once. The trace's own handles last only a generation.
type table struct {
	current map[trace.Stack]*place
	byKey   map[string]*place
	origins map[[2]*place]*place
	frames  int
	unknown *place
	scratch stacks.Stack
}

func newTable() table {
	return table{current: map[trace.Stack]*place{}, byKey: map[string]*place{}, origins: map[[2]*place]*place{}, unknown: new(place)}
}

func (t *table) nextGeneration() { clear(t.current) }

func (t *table) place(handle trace.Stack) *place {
	if handle == trace.NoStack {
		return t.unknown
	}
	p := t.current[handle]
	if p == nil {
		t.scratch = t.scratch[:0]
		for f := range handle.Frames() {
			t.scratch = append(t.scratch, stacks.Frame{Function: f.Func, File: f.File, Line: int(f.Line)})
		}
		p = t.intern(t.scratch)
		t.current[handle] = p
	}
	return p
}

func (t *table) intern(s stacks.Stack) *place {
	key := s.Key()
	if p := t.byKey[key]; p != nil {
		return p
	}
	if len(s) == 0 || t.frames+len(s) > maxFrames {
		return t.unknown
	}
	p := &place{stack: slices.Clone(s), root: s.Root().Function, dials: s.Has("syscall.connect", "internal/poll.(*FD).ConnectEx")}
	p.interim = s.Has("net/http.(*persistConn).writeLoop")
	// net/http starts a goroutine for each request: to run it, or to see whether its client has gone.
	p.request = s[0].Function == "net/http.(*connReader).startBackgroundRead" ||
		strings.HasSuffix(s[0].Function, "erverConn).scheduleHandler") ||
		strings.HasPrefix(s[0].Function, "google.golang.org/grpc.(*Server).serveStreams")
	t.byKey[key], t.frames = p, t.frames+len(s)
	return p
}

// origin joins a go statement to the origin of the goroutine that made it.
func (t *table) origin(statement, parent *place) *place {
	if parent.ancestors >= maxAncestors {
		parent = t.unknown
	}
	key := [2]*place{statement, parent}
	p := t.origins[key]
	if p == nil {
		size := len(statement.stack) + len(parent.stack)
		if size == 0 || t.frames+size > maxFrames {
			return t.unknown
		}
		p = &place{stack: slices.Concat(statement.stack, parent.stack), ancestors: parent.ancestors + 1}
		t.origins[key], t.frames = p, t.frames+size
	}
	return p
}

// A ledger keeps a record for each key, in the order that they were first seen.
type ledger[K comparable, V any] struct {
	byKey map[K]*V
	keys  []K
	spare V // takes what is past the limit
}

func (l *ledger[K, V]) at(key K) *V {
	v := l.byKey[key]
	if v == nil {
		if len(l.keys) == maxRecords {
			return &l.spare
		}
		if l.byKey == nil {
			l.byKey = map[K]*V{}
		}
		v = new(V)
		l.byKey[key], l.keys = v, append(l.keys, key)
	}
	return v
}

// weights are a profile in the making.
type weights struct{ ledger[*place, stacks.Sample] }

func (w *weights) add(p *place, value float64) {
	s := w.at(p)
	s.Stack, s.Count, s.Value = p.stack, s.Count+1, s.Value+value
}

func (w *weights) profile() (p stacks.Profile) {
	for _, key := range w.keys {
		p = append(p, *w.byKey[key])
	}
	return p
}
