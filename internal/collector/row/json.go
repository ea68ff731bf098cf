package row

import (
	"fmt"
	"math"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/rawjson"
	"github.com/evenkeel-go/evenkeel/record"
)

// AppendJSON appends an event's row with every column in it. A record's own JSON
// leaves out a scalar that equals its default, so that 0 would read as null.
func (s *Schema) AppendJSON(dst []byte, e *event.Event) ([]byte, error) {
	r, err := s.Read(e)
	if err != nil {
		return dst, err
	}
	return appendObject(dst, s.Columns, r), nil
}

func appendObject(dst []byte, columns []*Column, r record.Record) []byte {
	dst = append(dst, '{')
	for i, c := range columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = c.appendValue(append(append(append(dst, '"'), c.Name...), '"', ':'), c.Value(r))
	}
	return append(dst, '}')
}

func (c *Column) appendValue(dst []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(dst, "null"...)
	case record.Record:
		return appendObject(dst, c.Columns, v)
	case []any:
		dst = append(dst, '[')
		for i, item := range v {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = c.Element.appendValue(dst, item)
		}
		return append(dst, ']')
	case string:
		if c.IsJSON {
			return append(dst, v...)
		}
		return rawjson.AppendQuoted(dst, []byte(v))
	case float32:
		value = finite(value, float64(v))
	case float64:
		value = finite(value, v)
	}
	return fmt.Append(dst, value)
}

// finite spells the floats that JSON lacks as record does.
func finite(value any, f float64) any {
	switch {
	case math.IsNaN(f):
		return `"nan"`
	case math.IsInf(f, 1):
		return `"inf"`
	case math.IsInf(f, -1):
		return `"-inf"`
	}
	return value
}
