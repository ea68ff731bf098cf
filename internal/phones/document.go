package phones

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A document reads a JSON body. It keeps its first problem, to be checked at the
// end, and its problems repeat no value, since any may be a real number.
// The zero document is ready; reuse one to avoid allocating.
type document struct {
	parser  fastjson.Parser
	numbers []byte // as text; only grows within a body
	problem *access.Problem
}

// An object is one of a document's. What it returns lasts until the next parse.
type object struct {
	*document
	fields *fastjson.Object
}

var (
	errNotJSON   = &access.Problem{Status: http.StatusBadRequest, Detail: "the body is not a JSON object; /openapi.json describes it"}
	errNotObject = &access.Problem{Status: http.StatusBadRequest, Detail: "must be an object"}
	noFields     fastjson.Object
)

// parse takes an empty body for an empty object.
func (d *document) parse(body []byte) object {
	d.numbers, d.problem = d.numbers[:0], nil
	if body = bytes.TrimPrefix(body, []byte("\ufeff")); len(body) == 0 {
		return object{d, &noFields}
	}
	root, err := d.parser.ParseBytes(body)
	if err != nil || root.Type() != fastjson.TypeObject {
		d.problem = errNotJSON
		return object{d, &noFields}
	}
	return d.object(root)
}

func (d *document) object(v *fastjson.Value) object {
	if v.Type() != fastjson.TypeObject {
		d.fail(errNotObject)
		return object{d, &noFields}
	}
	return object{d, v.GetObject()}
}

func (d *document) fail(problem *access.Problem) {
	if d.problem == nil {
		d.problem = problem
	}
}

func (d *document) err() error {
	if d.problem == nil {
		return nil
	}
	return d.problem
}

// within places a problem in a part of the body, such as items[3].
func within(part string, p *access.Problem) *access.Problem {
	if p.Field == "" {
		return access.BadField(part, "%s", p.Detail)
	}
	return &access.Problem{Status: p.Status, Field: part + "." + p.Field, Detail: part + "." + p.Detail}
}

// allow refuses any other field, and one that comes twice. A misspelt label would
// otherwise pick the wrong number.
func (o object) allow(names ...string) {
	if o.fields == &noFields {
		return
	}
	var seen uint
	o.fields.Visit(func(name []byte, _ *fastjson.Value) {
		i := slices.IndexFunc(names, func(n string) bool { return n == string(name) })
		if i < 0 {
			o.fail(unknownName(name, "field", names))
		} else if seen ^= 1 << i; seen&(1<<i) == 0 {
			o.fail(access.BadField(string(name), "is given twice"))
		}
	})
}

func unknownName(name []byte, what string, known []string) *access.Problem {
	shown := strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return '#'
		}
		return r
	}, string(name[:min(len(name), 40)]))
	if len(known) == 0 {
		return access.BadField(shown, "is not a %s here, and there are none", what)
	}
	return access.BadField(shown, "is not a %s here; there are: %s", what, strings.Join(known, ", "))
}

// get returns nil for a field that is missing or null.
func (o object) get(name string) *fastjson.Value {
	if o.fields == &noFields {
		return nil
	}
	if v := o.fields.Get(name); v != nil && v.Type() != fastjson.TypeNull {
		return v
	}
	return nil
}

// textOf takes a string, or a whole number.
func (d *document) textOf(v *fastjson.Value) (text []byte, ok bool) {
	if v.Type() == fastjson.TypeString {
		return v.GetStringBytes(), true
	}
	start := len(d.numbers)
	d.numbers = v.MarshalTo(d.numbers)
	text = d.numbers[start:len(d.numbers):len(d.numbers)]
	return text, len(bytes.Trim(text, "0123456789")) == 0
}

// text is empty for a field that is missing.
func (o object) text(name string) []byte {
	v := o.get(name)
	if v == nil {
		return nil
	}
	text, ok := o.textOf(v)
	if !ok {
		o.fail(access.BadField(name, "must be a string, or a whole number"))
	}
	return text
}

func (o object) optionalID(name string) []byte {
	text := o.text(name)
	if len(text) > 0 && !lookup.IsID(text) {
		o.fail(access.BadField(name, "%v", lookup.ErrBadID))
	}
	return text
}

func (o object) id(name string) []byte {
	text := o.optionalID(name)
	if len(text) == 0 {
		o.fail(access.BadField(name, "is required"))
	}
	return text
}

func (o object) phone(name string, region number.Region) number.Number {
	n, err := region.Parse(string(o.text(name)))
	if err != nil {
		o.fail(access.BadField(name, "%v", err))
	}
	return n
}

// flag is nil for a field that is missing.
func (o object) flag(name string) *bool {
	v := o.get(name)
	if v == nil {
		return nil
	}
	on, err := v.Bool()
	if err != nil {
		o.fail(access.BadField(name, "must be true or false"))
	}
	return &on
}

func (o object) time(name string) time.Time {
	t, problem := parseTime(name, string(o.text(name)))
	o.fail(problem)
	return t
}

func parseTime(name, text string) (time.Time, *access.Problem) {
	// In a query string, the plus of an offset arrives as a space.
	t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "+", 1)))
	if err != nil {
		return t, access.BadField(name, "must be a time with its zone, such as 2027-03-01T00:00:00Z")
	}
	return t, nil
}

func (o object) list(name string, limit int) []*fastjson.Value {
	v := o.get(name)
	if v == nil || v.Type() != fastjson.TypeArray || len(v.GetArray()) > limit {
		o.fail(access.BadField(name, "must be a list of at most %d", limit))
	}
	if o.problem != nil {
		return nil
	}
	return v.GetArray()
}
