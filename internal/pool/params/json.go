package params

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// readJSON takes rows that are arrays or objects: one after another, or all in one array.
func (t *Tape) readJSON(from io.Reader, wanted Wanted) error {
	t.unit = "row"
	decoder := json.NewDecoder(from)
	for {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("row %d is not valid JSON; write an array or an object on each line", t.Len()+1)
		}
		rows := []json.RawMessage{value}
		if list := elements(value); t.Len() == 0 && !decoder.More() && t.areRows(list) {
			rows = list
		}
		for _, row := range rows {
			values, err := wanted.valuesOf(row)
			if err != nil {
				return fmt.Errorf("row %d: %w", t.Len()+1, err)
			}
			if err := t.add(t.Len()+1, values); err != nil {
				return err
			}
		}
	}
}

// areRows tells whether the only array in a file is a list of rows, and not itself a row.
func (t *Tape) areRows(list []json.RawMessage) bool {
	isScalar := func(value json.RawMessage) bool { return value[0] != '[' && value[0] != '{' }
	return len(list) > 0 && (t.width == 1 || !slices.ContainsFunc(list, isScalar))
}

// elements returns nil for any value but an array.
func elements(value json.RawMessage) (list []json.RawMessage) {
	_ = json.Unmarshal(value, &list)
	return list
}

func (w *Wanted) valuesOf(row json.RawMessage) (values []string, err error) {
	fields := []json.RawMessage{row}
	switch row[0] {
	case '[':
		fields = elements(row)
	case '{':
		if fields, err = w.fieldsOf(row); err != nil {
			return nil, err
		}
	}
	if len(fields) != len(w.Types) {
		return nil, fmt.Errorf("the query takes %d values, and there are %d", len(w.Types), len(fields))
	}
	for i, field := range fields {
		values = append(values, textOf(field, w.Types[i]))
	}
	return values, nil
}

// fieldsOf keeps to the order in which an object is written, which a map would lose.
func (w *Wanted) fieldsOf(object json.RawMessage) (fields []json.RawMessage, _ error) {
	var names []string
	var values []json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token() // the object has been checked, here and below
	for decoder.More() {
		var value json.RawMessage
		name, _ := decoder.Token()
		_ = decoder.Decode(&value)
		names, values = append(names, fmt.Sprint(name)), append(values, value)
	}
	indexes, err := w.pick(names)
	if err != nil {
		return nil, err
	}
	w.Names = nil
	for _, i := range indexes {
		fields, w.Names = append(fields, values[i]), append(w.Names, names[i]) // later rows may have another order
	}
	return fields, nil
}

func textOf(value json.RawMessage, oid uint32) string {
	var text string
	switch {
	case string(value) == "null":
		return null
	case value[0] == '[' && oid != pgtype.JSONOID && oid != pgtype.JSONBOID:
		return arrayOf(value)
	case json.Unmarshal(value, &text) == nil:
		return text
	}
	return string(value)
}

var inArray = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayOf writes a list as PostgreSQL does. A list inside it is taken for a JSON value.
func arrayOf(list json.RawMessage) string {
	var items []string
	for _, item := range elements(list) {
		if text := textOf(item, pgtype.JSONOID); text == null {
			items = append(items, "NULL")
		} else {
			items = append(items, `"`+inArray.Replace(text)+`"`)
		}
	}
	return "{" + strings.Join(items, ",") + "}"
}
