package event

import (
	"iter"

	"github.com/evenkeel-go/evenkeel/internal/collector/rawjson"
)

// A Splitter makes events of requests. The zero Splitter is ready, and serves one
// goroutine. Once its buffers have grown, it allocates only for a batch's context.
type Splitter struct {
	event   Event
	params  paramsReader
	cleaner rawjson.Cleaner
	merged  []byte
}

// Events yields the events of a request that passed [Request.Check]. Each is good
// until the loop goes on.
func (s *Splitter) Events(r *Request) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		list := s.start(r)
		switch r.Layout {
		case Params, Object:
			yield(s.make(r.Body, nil))
		case Lines:
			item, rest, err := rawjson.Cut(r.Body)
			for err == nil && yield(s.make(item, nil)) && len(rest) > 0 {
				item, rest, err = rawjson.Cut(rest)
			}
		default:
			shared := sharedBy(r)
			for item := range rawjson.Items(list) {
				if !yield(s.make(item, shared)) {
					return
				}
			}
		}
	}
}

func (s *Splitter) start(r *Request) (list []byte) {
	e := &s.event
	e.Request, e.index, e.opening, e.closing = r, -1, nil, nil
	if list = r.list(); rawjson.IsArray(list) {
		offset := cap(r.Body) - cap(list)
		e.opening, e.closing = r.Body[:offset+1], r.Body[offset+len(list)-1:]
	}
	return list
}

var idNames = [Sources]string{Events: "event_id", Snowplow: "eid", Segment: "messageId"}

func (s *Splitter) make(item []byte, shared *member) *Event {
	e := &s.event
	e.index++
	e.ID, e.item = newID(e.Time, e.ownNonce()), item
	switch {
	case e.Layout == Params:
		e.Data = s.params.appendObject(e.Data[:0], item)
	case shared != nil:
		s.merged = shared.appendMerged(s.merged[:0], item)
		e.Data = s.cleaner.Append(e.Data[:0], s.merged)
	default:
		e.Data = s.cleaner.Append(e.Data[:0], item)
	}
	if len(e.Call) > 0 && rawjson.IsObject(e.Data) && rawjson.Find(e.Data, "type") == nil {
		e.Data = append(appendName(e.Data[:len(e.Data)-1], []byte(`"type"`)), '"')
		e.Data = append(append(e.Data, e.Call...), '"', '}')
	}
	e.EventID = rawjson.AppendText(e.EventID[:0], rawjson.Find(e.Data, idNames[e.Source]))
	return e
}

// appendName starts a member of an open object.
func appendName(dst, quoted []byte) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(append(dst, quoted...), ':')
}
