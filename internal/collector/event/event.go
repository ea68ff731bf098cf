package event

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/rawjson"
)

// An Event is one of a request's events. It borrows all its bytes.
type Event struct {
	*Request
	ID      ID
	EventID []byte // the client's own, as UTF-8
	Data    []byte // a JSON object on one line, as UTF-8

	index            int
	item             []byte // as it was sent
	opening, closing []byte // the body before its first event, and after its last
}

func (e *Event) ownNonce() nonce { return nonce{e.nonce.high, e.nonce.low + uint64(e.index)} }

// Alone returns a request that splits into this event and no other.
func (e *Event) Alone() Request {
	alone := *e.Request
	alone.Count, alone.nonce, alone.Body = 1, e.ownNonce(), slices.Concat(e.opening, e.item, e.closing)
	return alone
}

// A Field is a member of an event's JSON.
type Field uint8

// The fields, in the order in which they are written.
const (
	FieldID Field = iota
	FieldEventID
	FieldReceivedAt
	FieldSource
	FieldWriteKey
	FieldIP
	FieldUserAgent
	FieldReferer
	FieldNetworkUserID
	FieldData

	Fields = iota // how many there are
)

var fieldNames = [Fields]string{"id", "event_id", "received_at", "source", "write_key", "ip", "user_agent", "referer", "network_user_id", "data"}

func (f Field) String() string { return fieldNames[f] }

// FieldNamed finds a field.
func FieldNamed(name string) (_ Field, ok bool) {
	i := slices.Index(fieldNames[:], name)
	return Field(i), i >= 0
}

// AppendText appends a field as UTF-8, or nothing if it is null.
func (e *Event) AppendText(dst []byte, f Field) []byte {
	switch f {
	case FieldID:
		return e.ID.AppendTo(dst)
	case FieldEventID:
		return append(dst, e.EventID...)
	case FieldReceivedAt:
		return appendTime(dst, e.Time)
	case FieldSource:
		return append(dst, e.Source.String()...)
	case FieldIP:
		return e.IP.AppendTo(dst)
	case FieldData:
		return append(dst, e.Data...)
	}
	return rawjson.AppendUTF8(dst, e.header(f))
}

// header returns the bytes of a field that is kept as the client sent it.
func (e *Event) header(f Field) []byte {
	switch f {
	case FieldWriteKey:
		return e.WriteKey
	case FieldUserAgent:
		return e.UserAgent
	case FieldReferer:
		return e.Referer
	}
	return e.NetworkUserID
}

// appendTime keeps six digits of the second always, so that times sort as text.
func appendTime(dst []byte, t time.Time) []byte {
	dst = t.UTC().AppendFormat(dst, time.RFC3339) // which, unlike any other layout, is quick
	dst = append(dst[:len(dst)-1], ".000000Z"...)
	for i, micros := len(dst)-2, t.Nanosecond()/1000; micros > 0; i, micros = i-1, micros/10 {
		dst[i] += byte(micros % 10)
	}
	return dst
}

// AppendValue appends a field as JSON.
func (e *Event) AppendValue(dst []byte, f Field) []byte {
	switch {
	case f == FieldData:
		return append(dst, e.Data...)
	case f == FieldID || f == FieldReceivedAt || f == FieldSource || f == FieldIP && e.IP.IsValid():
		return append(e.AppendText(append(dst, '"'), f), '"')
	case f == FieldEventID && len(e.EventID) > 0:
		return rawjson.AppendQuoted(dst, e.EventID)
	case f == FieldIP || f == FieldEventID || len(e.header(f)) == 0:
		return append(dst, "null"...)
	}
	return rawjson.AppendString(dst, e.header(f))
}

// AppendJSON appends the event as one line, with no newline.
func (e *Event) AppendJSON(dst []byte) []byte {
	separator := byte('{')
	for f, name := range &fieldNames {
		dst = append(append(append(dst, separator, '"'), name...), '"', ':')
		dst, separator = e.AppendValue(dst, Field(f)), ','
	}
	return append(dst, '}')
}

// A Path names a field, or something within the data, as in data.context.ip.
type Path struct {
	field  Field
	within []string
}

// UnmarshalText takes names with dots between them.
func (p *Path) UnmarshalText(text []byte) error {
	names := strings.Split(string(text), ".")
	field, ok := FieldNamed(names[0])
	if !ok || (field == FieldData) != (len(names) > 1) || slices.Contains(names, "") {
		return fmt.Errorf("expected %s, or a path such as data.userId, but found %q", strings.Join(fieldNames[:FieldData], ", "), text)
	}
	*p = Path{field, names[1:]}
	return nil
}

// AppendText appends the string, number or bool that p names, or else nothing.
func (p *Path) AppendText(dst []byte, e *Event) []byte {
	if p.field != FieldData {
		return e.AppendText(dst, p.field)
	}
	value := e.Data
	for _, name := range p.within {
		value = rawjson.Find(value, name)
	}
	return rawjson.AppendText(dst, value)
}
