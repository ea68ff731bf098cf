package store

import (
	"bytes"
	"encoding/binary"
	"iter"
	"maps"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

func (*buckets) expect(needs) {}

func (t *buckets) line(user, label string) []byte { return t.bucket(sellers).Get(lineKey(user, label)) }

func (t *buckets) labels(user string) (labels []string) {
	for k := range t.scan(sellers, textKey(user), nil) {
		labels = append(labels, string(k[len(user)+1:len(k)-1]))
	}
	return labels
}

// linesAmong opens every line, since the file has no index of them.
func (t *buckets) linesAmong(numbers []number.Number) map[number.Number]bool {
	found := make(map[number.Number]bool, len(numbers))
	for _, n := range numbers {
		found[n] = false
	}
	for k, sealed := range t.scan(sellers, nil, nil) {
		n, _ := openLine(t.keys, sealed, k) // one that cannot be read is never shown or called
		if _, asked := found[n]; asked {
			found[n] = true
		}
	}
	return found
}

func (t *buckets) setLine(l Line) {
	// Many in one transaction are an import, which comes in order and can fill its pages.
	if t.linesSet++; t.linesSet > 1 {
		t.bucket(sellers).FillPercent = 0.9
	}
	t.put(sellers, lineKey(l.User, l.Label), sealLine(t.keys, l))
}

func (t *buckets) deleteLine(user, label string) { t.delete(sellers, lineKey(user, label)) }

func (t *buckets) deleteSeller(user string) {
	t.deleteAll(sellers, textKey(user))
	t.deleteAll(calls, textKey(user))
}

func kindKey(kind lookup.Kind) key { return key{byte(kind)} }

// indexKeys returns where the lease is listed, besides under its number.
func (l Lease) indexKeys() map[bucket]key {
	keys := map[bucket]key{queues: kindKey(l.Kind).word(uint64(l.Until))}
	if l.User != "" {
		keys[byUser] = append(textKey(l.User), byte(l.Kind))
	}
	if l.Item != "" {
		keys[byItem] = textKey(l.Item)
	}
	for b, k := range keys {
		keys[b] = k.word(uint64(l.Number))
	}
	return keys
}

func (t *buckets) lease(n number.Number) (l Lease) {
	t.getJSON(leases, wordKey(uint64(n)), &l)
	return l
}

func (t *buckets) leasesBy(by index, id string) []Lease {
	switch by {
	case trackingBySeller:
		return t.leasesUnder(byUser, append(textKey(id), byte(lookup.Tracking)))
	case anonymousBySeller:
		return t.leasesUnder(byUser, append(textKey(id), byte(lookup.Anonymous)))
	default:
		return t.leasesUnder(byItem, textKey(id))
	}
}

func (t *buckets) leasesUnder(b bucket, prefix key) (found []Lease) {
	for k := range t.scan(b, prefix, nil) {
		found = append(found, t.lease(number.Number(lastWord(k))))
	}
	return found
}

func (t *buckets) trackedSellers() (users []string) {
	for k := range t.scan(queues, kindKey(lookup.Tracking).word(uint64(Forever)), nil) {
		users = append(users, t.lease(number.Number(lastWord(k))).User)
	}
	return users
}

func (t *buckets) frontOfQueue(kind lookup.Kind) Lease {
	for k := range t.scan(queues, kindKey(kind), nil) {
		return t.lease(number.Number(lastWord(k)))
	}
	return Lease{}
}

func (t *buckets) setLease(l Lease) {
	if old := t.lease(l.Number); old.Number != 0 {
		for b, k := range old.indexKeys() {
			t.delete(b, k)
		}
	}
	released := []byte{0}
	if l.Released {
		released[0] = 1
	}
	for b, k := range l.indexKeys() {
		t.put(b, k, released)
	}
	t.put(leases, wordKey(uint64(l.Number)), marshal(l))
}

func (t *buckets) countPool(kind lookup.Kind, at moment) PoolCounts {
	counts := PoolCounts{}
	for k, released := range t.scan(queues, kindKey(kind), nil) {
		counts[at.stateOf(Millis(binary.BigEndian.Uint64(k[1:])), released[0] != 0)]++
	}
	return counts
}

func (t *buckets) listPool(kind lookup.Kind, at moment, state State, after number.Number, limit int) (found []Lease) {
	for k := range t.scan(leases, nil, wordKey(uint64(after+1))) {
		l := t.lease(number.Number(lastWord(k)))
		if l.Kind != kind || state != "" && at.stateOf(l.Until, l.Released) != state {
			continue
		}
		if found = append(found, l); len(found) == limit {
			break
		}
	}
	return found
}

func (t *buckets) setCall(user string, c Call) {
	t.put(calls, callKey(user, dayOf(c.At), c.ID), sealCall(t.keys, user, c))
}

func dayOfCall(k []byte) uint64 { return binary.BigEndian.Uint64(k[bytes.IndexByte(k, 0)+1:]) }

func (t *buckets) calls(user string, firstDay, lastDay uint64) iter.Seq[Call] {
	return func(yield func(Call) bool) {
		for k, sealed := range t.scan(calls, textKey(user), wordKey(firstDay)) {
			if dayOfCall(k) > lastDay || !yield(t.openCall(sealed, k)) {
				return
			}
		}
	}
}

func (t *buckets) openCall(sealed []byte, k key) Call {
	c, err := openCall(t.keys, sealed, k)
	t.fail(err)
	return c
}

func (t *buckets) tallies(from, to Millis) []Tally {
	sums := map[Tally]Tally{}
	for k, sealed := range t.scan(calls, nil, nil) {
		if day := dayOfCall(k); day < dayOf(from) || day > dayOf(to) {
			continue
		}
		if c := t.openCall(sealed, k); from <= c.At && c.At < to {
			one := c.Tally()
			group := Tally{At: one.At, Status: one.Status}
			one.Calls, one.Seconds = one.Calls+sums[group].Calls, one.Seconds+sums[group].Seconds
			sums[group] = one
		}
	}
	return slices.Collect(maps.Values(sums))
}

// dropSomeCalls returns the key to go on from, or nil at the end.
func (t *buckets) dropSomeCalls(from key, beforeDay uint64) (next key) {
	const turn = 20_000
	var doomed []key
	seen := 0
	for k := range t.scan(calls, nil, from) {
		if seen++; seen > turn {
			next = bytes.Clone(k)
			break
		}
		if dayOfCall(k) < beforeDay {
			doomed = append(doomed, bytes.Clone(k))
		}
	}
	for _, k := range doomed {
		t.delete(calls, k)
	}
	return next
}
