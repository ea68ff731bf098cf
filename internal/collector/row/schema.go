// Package row makes typed rows of events, by a FlatBuffers schema.
//
// A field of the root table that is named like a member of an event (id, ip, data
// and so on) takes that member. Any other takes the member of its name within data.
package row

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/rawjson"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/record"
)

// A Schema is the rows' table. It keeps buffers, so it serves one goroutine.
type Schema struct {
	Columns []*Column

	table    *record.Table
	envelope []member
	json     []byte
	record   []byte
}

// A member is a field that does not come from within data.
type member struct {
	field event.Field
	*Column
}

// Load reads a .fbs file, and those that it includes.
func Load(path string) (*Schema, error) {
	parsed, err := record.ParseSchema(config.AnyFile{}, filepath.ToSlash(path))
	if err != nil {
		return nil, err
	}
	if parsed.Root() == nil {
		return nil, fmt.Errorf("%s has no root_type; name the table of a row there", path)
	}
	s, err := newSchema(parsed.Root())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func newSchema(table *record.Table) (_ *Schema, err error) {
	s := &Schema{table: table}
	if s.Columns, err = new(planner).columns(table); err != nil {
		return nil, err
	}
	if len(s.Columns) == 0 {
		return nil, errors.New("the root table has no fields")
	}
	for _, c := range s.Columns {
		field, ok := event.FieldNamed(c.Name)
		switch {
		case !ok:
			continue
		case field == event.FieldReceivedAt && c.Kind == record.KindInt64:
			c.IsTime = true
		case field == event.FieldData && c.Kind == record.KindTable, field == event.FieldEventID:
		case c.Kind != record.KindString:
			return nil, fmt.Errorf("the field %s takes the event's own %[1]s, so it must be a string; for one within data, declare data as a table", c.Name)
		}
		s.envelope = append(s.envelope, member{field, c})
	}
	return s, nil
}

// AppendRecord appends an event as FlatBuffers, or says why it does not fit.
func (s *Schema) AppendRecord(dst []byte, e *event.Event) ([]byte, error) {
	s.json = s.appendSource(s.json[:0], e)
	dst, err := s.table.AppendFromJSON(dst, s.json, record.DropUnknown)
	if err != nil {
		return dst, fmt.Errorf("the event does not fit the schema: %w", err)
	}
	return dst, nil
}

// Read returns an event's row, which is good until the next call.
func (s *Schema) Read(e *event.Event) (_ record.Record, err error) {
	if s.record, err = s.AppendRecord(s.record[:0], e); err != nil {
		return record.Record{}, err
	}
	return s.table.Open(s.record)
}

// appendSource appends the JSON that a row is made from.
func (s *Schema) appendSource(dst []byte, e *event.Event) []byte {
	dst = append(dst, '{')
	for _, m := range s.envelope {
		dst = append(append(append(dst, '"'), m.field.String()...), '"', ':')
		switch {
		case m.field == event.FieldReceivedAt && m.Kind == record.KindInt64:
			dst = strconv.AppendInt(dst, e.Time.UnixMicro(), 10)
		case m.field == event.FieldData && m.Kind == record.KindString:
			dst = rawjson.AppendQuoted(dst, e.Data)
		case m.field == event.FieldData:
			dst = appendData(append(dst, '{'), e, m.Columns, false)
		default:
			dst = e.AppendValue(dst, m.field)
		}
		dst = append(dst, ',')
	}
	return appendData(dst, e, s.Columns, true)
}

// appendData ends an object with the members of an event's data. A query string has
// no other way to say a list of one, or a number that is missing, so those are mended.
func appendData(dst []byte, e *event.Event, columns []*Column, atRoot bool) []byte {
	for name, value := range rawjson.Members(e.Data) {
		bare, isText, isList := name[1:len(name)-1], true, false
		if _, isOurs := event.FieldNamed(string(bare)); isOurs && atRoot {
			continue
		}
		for i := 0; e.Layout == event.Params && i < len(columns); i++ {
			if columns[i].Name == string(bare) {
				isText, isList = columns[i].isText, columns[i].Kind == record.KindVector
			}
		}
		switch {
		case !isText && string(value) == `""`:
		case isList && !rawjson.IsArray(value):
			dst = append(append(append(append(dst, name...), ':', '['), value...), ']', ',')
		default:
			dst = append(append(append(append(dst, name...), ':'), value...), ',')
		}
	}
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, '}')
}
