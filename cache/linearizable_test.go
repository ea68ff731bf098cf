package cache

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
)

// An access is a read of a key, or a write. To write 0 is to delete.
type access struct {
	key   int
	write bool
	value stamp
}

// registers is a map, to porcupine. If it may evict, any read may miss, but the
// key then stays empty until it is set.
func registers(mayEvict bool) porcupine.Model {
	return porcupine.Model{
		Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
			byKey := map[int][]porcupine.Operation{}
			for _, op := range history {
				key := op.Input.(access).key
				byKey[key] = append(byKey[key], op)
			}
			return slices.Collect(maps.Values(byKey))
		},
		Init: func() any { return stamp(0) },
		Step: func(state, input, _ any) (bool, any) {
			a := input.(access)
			return a.write || a.value == state || mayEvict && a.value == 0, a.value
		},
	}
}

// record has clients use a cache at once, and returns what they saw. Its clock is
// a counter, which orders calls exactly.
func record(c subject, seed, keys int) []porcupine.Operation {
	const clients, steps = 3, 1000
	var clock, ready atomic.Int64
	var running sync.WaitGroup
	history := make([]porcupine.Operation, clients*steps)
	for client := range clients {
		running.Go(func() {
			r := seeded(seed*clients + client)
			for ready.Add(1); ready.Load() < 2; { // one client alone would prove nothing
				runtime.Gosched()
			}
			for i := client * steps; i < (client+1)*steps; i++ {
				a, start := access{key: r.IntN(keys)}, clock.Add(1)
				switch op := r.IntN(10); {
				case op < 4:
					a.write, a.value = true, sized(i+1, 8+r.IntN(3)*50)
					c.set(a.key, a.value)
				case op == 4:
					a.write = true
					c.delete(a.key)
				default:
					a.value, _ = c.get(a.key)
				}
				history[i] = porcupine.Operation{ClientId: client, Input: a, Call: start, Return: clock.Add(1)}
			}
		})
	}
	running.Wait()
	return history
}

func TestLinearizable(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		for seed := range scaled(10) {
			for _, size := range []struct{ entries, keys int }{{100, 3}, {200, 60}, {8, 24}} {
				c := newSubject(t, Options{MaxEntries: size.entries})
				if !porcupine.CheckOperations(registers(size.keys > size.entries), record(c, seed, size.keys)) {
					t.Fatalf("seed %d, %+v: no order of the calls explains what they returned", seed, size)
				}
			}
		}
	})
}
