// Package event is the collector's model. A [Request] is what was acknowledged, kept
// nearly as it came. A [Splitter] later makes [Event]s of it.
//
// # Format
//
// A Request is stored as below. Integers are little-endian.
//
//	 0  1  version, 1
//	 1  1  source
//	 2  1  layout of the body
//	 3  4  number of events
//	 7  8  ordinal
//	15  8  time, in Unix nanoseconds; 0 stands for that of the journal's record
//	23 10  nonce
//	33     write key, address, user agent, referer, network user, host, call, reason
//	       and body, each after its length as a uvarint
package event

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"time"
)

// A Source is the API that an event came through.
type Source uint8

// The sources. Their numbers are stored.
const (
	Events Source = iota
	Snowplow
	Segment // and RudderStack

	Sources = iota // how many there are
)

var sourceNames = [Sources]string{"events", "snowplow", "segment"}

func (s Source) String() string { return sourceNames[s] }

// UnmarshalText takes a source's name.
func (s *Source) UnmarshalText(text []byte) error {
	i := slices.Index(sourceNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("expected a source (events, snowplow or segment), but found %q", text)
	}
	*s = Source(i)
	return nil
}

// A Layout says where the events of a body are.
type Layout uint8

// The layouts. Their numbers are stored.
const (
	Params          Layout = iota // a query string or a form, which is one event
	Object                        // one JSON object
	Array                         // of objects
	Lines                         // objects, one after another
	SnowplowPayload               // {"schema": …, "data": [objects]}
	SegmentBatch                  // {"batch": [objects], and what they share}

	layouts = iota
)

// A Request is one or more events, and what is known of their sender.
type Request struct {
	Source Source
	Layout Layout
	Count  int    // of events, as [Request.Check] found
	Before uint64 // the ordinal: how many events its journal took before these
	Time   time.Time

	WriteKey      []byte
	IP            netip.Addr
	UserAgent     []byte
	Referer       []byte
	NetworkUserID []byte
	Host          []byte // Snowplow's enrich step wants it
	Call          []byte // Segment's type, if the path gave it
	Reason        []byte // why a sink refused it, in a dead letter
	Body          []byte

	nonce nonce
}

// A nonce is the random part of the events' IDs. Theirs count up from it.
type nonce struct {
	high uint16
	low  uint64
}

const (
	version   = 1
	fixedSize = 33
)

var (
	// ErrNewerVersion means that a request is in a later format.
	ErrNewerVersion = errors.New("the spool was written by a newer version of Evenkeel: upgrade")

	errMalformed = errors.New("a record of the spool is not a request")

	le = binary.LittleEndian
)

// Identify draws the events' IDs. The generator is ChaCha8, seeded by the system.
func (r *Request) Identify() { r.nonce = nonce{uint16(rand.Uint32()), rand.Uint64()} }

// AppendBinary appends the stored form.
func (r *Request) AppendBinary(dst []byte) []byte {
	var nanos int64
	if !r.Time.IsZero() {
		nanos = r.Time.UnixNano()
	}
	dst = append(dst, version, byte(r.Source), byte(r.Layout))
	dst = le.AppendUint32(dst, uint32(r.Count))
	dst = le.AppendUint64(dst, r.Before)
	dst = le.AppendUint64(dst, uint64(nanos))
	dst = le.AppendUint64(le.AppendUint16(dst, r.nonce.high), r.nonce.low)

	var room [16]byte
	ip, _ := r.IP.WithZone("").AppendBinary(room[:0]) // it cannot fail
	for _, field := range [...][]byte{r.WriteKey, ip, r.UserAgent, r.Referer, r.NetworkUserID, r.Host, r.Call, r.Reason, r.Body} {
		dst = append(binary.AppendUvarint(dst, uint64(len(field))), field...)
	}
	return dst
}

// Number sets the ordinal of a request in its stored form, and returns its Count.
func Number(stored []byte, before uint64) (count uint64) {
	le.PutUint64(stored[7:], before)
	return uint64(le.Uint32(stored[3:]))
}

// Decode fills r from its stored form, whose bytes it borrows, and the time of its record.
func (r *Request) Decode(stored []byte, recorded time.Time) error {
	switch {
	case len(stored) > 0 && stored[0] > version:
		return ErrNewerVersion
	case len(stored) < fixedSize || stored[0] != version || stored[1] >= Sources || stored[2] >= layouts:
		return errMalformed
	}
	r.Source, r.Layout = Source(stored[1]), Layout(stored[2])
	r.Count, r.Before, r.Time = int(le.Uint32(stored[3:])), le.Uint64(stored[7:]), recorded
	if nanos := le.Uint64(stored[15:]); nanos != 0 {
		r.Time = time.Unix(0, int64(nanos))
	}
	r.nonce = nonce{le.Uint16(stored[23:]), le.Uint64(stored[25:])}

	var ip []byte
	rest := stored[fixedSize:]
	for _, field := range [...]*[]byte{&r.WriteKey, &ip, &r.UserAgent, &r.Referer, &r.NetworkUserID, &r.Host, &r.Call, &r.Reason, &r.Body} {
		length, n := binary.Uvarint(rest)
		if n <= 0 || length > uint64(len(rest)-n) {
			return errMalformed
		}
		*field, rest = rest[n:][:length], rest[n:][length:]
	}
	r.IP, _ = netip.AddrFromSlice(ip)
	return nil
}
