package event

import (
	"encoding/binary"

	"github.com/evenkeel-go/evenkeel/internal/collector/rawjson"
)

// The paths by which Snowplow's enrich step knows a tracker's GET and its POST.
const (
	SnowplowPixelPath = "/i"
	SnowplowPostPath  = "/com.snowplowanalytics.snowplow/tp2"
)

// AppendThrift appends an event from Snowplow as a CollectorPayload, in Thrift's
// binary protocol. One from a batch becomes a batch of one.
func (e *Event) AppendThrift(dst []byte) []byte {
	const i64, stop = 10, 0
	dst = appendThriftText(dst, 31337, "iglu:com.snowplowanalytics.snowplow/CollectorPayload/thrift/1-0-0")
	var room [48]byte
	if e.IP.IsValid() {
		dst = appendThriftText(dst, 100, e.IP.AppendTo(room[:0]))
	} else {
		dst = appendThriftText(dst, 100, "unknown")
	}
	dst = binary.BigEndian.AppendUint64(append(dst, i64, 0, 200), uint64(e.Time.UnixMilli()))
	dst = appendThriftText(dst, 210, "UTF-8")
	dst = appendThriftText(dst, 220, "evenkeel")
	dst = appendThriftBytes(dst, 300, e.UserAgent)
	dst = appendThriftBytes(dst, 310, e.Referer)
	if e.Layout == Params {
		dst = appendThriftText(dst, 320, SnowplowPixelPath)
		dst = appendThriftBytes(dst, 330, e.item)
	} else {
		dst = appendThriftText(dst, 320, SnowplowPostPath)
		dst = appendThriftBytes(dst, 340, e.opening, e.item, e.closing)
		dst = appendThriftText(dst, 360, "application/json")
	}
	dst = appendThriftBytes(dst, 400, e.Host)
	if len(e.NetworkUserID) > 0 {
		dst = appendThriftBytes(dst, 410, e.NetworkUserID)
	} else {
		dst = appendThriftText(dst, 410, ID{}.AppendTo(room[:0])) // Snowplow's sign for an anonymous user
	}
	return append(dst, stop)
}

func appendThriftText[T string | []byte](dst []byte, field uint16, text T) []byte {
	const kindString = 11
	dst = binary.BigEndian.AppendUint16(append(dst, kindString), field)
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(text))), text...)
}

// appendThriftBytes makes one string of what a client sent, or none if that is empty.
func appendThriftBytes(dst []byte, field uint16, parts ...[]byte) []byte {
	before := len(dst)
	dst = appendThriftText(dst, field, "")
	start := len(dst)
	for _, part := range parts {
		dst = rawjson.AppendUTF8(dst, part)
	}
	if len(dst) == start {
		return dst[:before]
	}
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}
