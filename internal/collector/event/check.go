package event

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/collector/rawjson"
)

// The limits of one request, beside that of its size.
const (
	MaxEvents = 10_000
	// Each event gets a copy of the headers and the batch's context, so without this
	// a small request could stand for gigabytes.
	maxRepeated = 32 << 20
)

var (
	errTooMany  = fmt.Errorf("the body has over %d events; send them in smaller batches", MaxEvents)
	errRepeated = fmt.Errorf("with a copy of the batch's context and headers each, the events come to over %d MiB; send smaller batches", maxRepeated>>20)

	shapeErrors = [layouts]error{
		Object:          errors.New("the body must be a JSON object"),
		Array:           errors.New("the body must be a JSON array of objects"),
		SnowplowPayload: errors.New(`the body must be a JSON object whose "data" is an array of events`),
		SegmentBatch:    errors.New(`the body must be a JSON object whose "batch" is an array of events`),
	}
)

// Check sets Count, or says why the body can never be split, in words for the sender.
// It allocates nothing for a good one.
func (r *Request) Check() error {
	if r.Count = 1; r.Layout == Params {
		return nil
	}
	if r.Layout == Lines {
		return r.checkLines()
	}
	value, err := rawjson.Whole(r.Body)
	if err != nil {
		return fmt.Errorf("the body is %w", err)
	}
	if r.Body = value; r.Layout == Object && rawjson.IsObject(value) {
		return nil
	}
	list := r.list()
	if !rawjson.IsArray(list) {
		return shapeErrors[r.Layout]
	}
	r.Count = 0
	for item := range rawjson.Items(list) {
		if r.Count++; r.Count > MaxEvents {
			return errTooMany
		}
		if !rawjson.IsObject(item) {
			return fmt.Errorf("event %d of the body is not a JSON object", r.Count)
		}
	}
	return r.checkRepeated(len(r.Body) - len(list))
}

func (r *Request) checkLines() error {
	r.Count = 0
	for rest := bytes.TrimLeft(r.Body, " \t\r\n"); len(rest) > 0; {
		value, after, err := rawjson.Cut(rest)
		if err != nil || !rawjson.IsObject(value) {
			line := 1 + bytes.Count(r.Body[:len(r.Body)-len(rest)], []byte("\n"))
			if err != nil {
				return fmt.Errorf("line %d of the body is %w", line, err)
			}
			return fmt.Errorf("line %d of the body is not a JSON object", line)
		}
		if r.Count++; r.Count > MaxEvents {
			return errTooMany
		}
		rest = after
	}
	return r.checkRepeated(0)
}

func (r *Request) checkRepeated(shared int) error {
	shared += len(r.WriteKey) + len(r.UserAgent) + len(r.Referer) + len(r.Host)
	if int64(shared)*int64(r.Count) > maxRepeated {
		return errRepeated
	}
	return nil
}

// list returns the array that holds the events, if the layout has one.
func (r *Request) list() []byte {
	switch r.Layout {
	case Array:
		return r.Body
	case SnowplowPayload:
		return rawjson.Find(r.Body, "data")
	case SegmentBatch:
		return rawjson.Find(r.Body, "batch")
	}
	return nil
}

// AppendSent appends the text of a member of the body, or failing that of its first event.
func (r *Request) AppendSent(dst []byte, name string) []byte {
	if r.Layout == Params {
		return AppendParam(dst, r.Body, name)
	}
	if !bytes.Contains(r.Body, []byte(name)) {
		return dst
	}
	if value := rawjson.Find(r.Body, name); value != nil {
		return rawjson.AppendText(dst, value)
	}
	for item := range rawjson.Items(r.list()) {
		return rawjson.AppendText(dst, rawjson.Find(item, name))
	}
	return dst
}
