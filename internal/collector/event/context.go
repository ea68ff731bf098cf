package event

import "github.com/evenkeel-go/evenkeel/internal/collector/rawjson"

// A member is something that a batch says of all its events: its context, say, or
// one value within that.
type member struct {
	name, value []byte
	members     []*member // if the value is an object
	byName      map[string]*member
	overridden  bool // by the event in hand
}

// sharedBy returns all of a batch but its events and its key, or nil if that is nothing.
func sharedBy(r *Request) *member {
	if r.Layout != SegmentBatch {
		return nil
	}
	batch := new(member)
	for name, value := range rawjson.Members(r.Body) {
		if !rawjson.Is(name, "batch") && !rawjson.Is(name, "writeKey") {
			batch.add(name, value)
		}
	}
	if len(batch.members) == 0 {
		return nil
	}
	return batch
}

func (m *member) add(name, value []byte) {
	if m.byName == nil {
		m.byName = map[string]*member{}
	}
	if m.byName[string(name)] != nil {
		return
	}
	added := &member{name: name, value: value}
	m.members, m.byName[string(name)] = append(m.members, added), added
	for name, value := range rawjson.Members(value) {
		added.add(name, value)
	}
}

// appendMerged appends an event's own value, with what only m has added at every depth.
func (m *member) appendMerged(dst, own []byte) []byte {
	switch {
	case m != nil && string(own) == "null":
		return append(dst, m.value...)
	case m == nil || len(m.members) == 0 || !rawjson.IsObject(own):
		return append(dst, own...)
	}
	dst = append(dst, '{')
	for name, value := range rawjson.Members(own) {
		shared := m.byName[string(name)]
		if shared != nil && shared.overridden {
			shared = nil // a repeated name gets one copy, as the limit on copies supposes
		}
		if dst = shared.appendMerged(appendName(dst, name), value); shared != nil {
			shared.overridden = true
		}
	}
	for _, shared := range m.members {
		if !shared.overridden {
			dst = append(appendName(dst, shared.name), shared.value...)
		}
		shared.overridden = false
	}
	return append(dst, '}')
}
