package graphql

import (
	"errors"
	"slices"
	"strings"
)

// A Step is the calls of one field of a query.
type Step struct {
	Round  int    `json:"round"` // those of one round are made side by side
	Field  string `json:"field"`
	Route  string `json:"route"`
	Method string `json:"method"`
	Path   string `json:"path"`
	// Each names the list for whose items the field is asked, if there is one.
	Each  string `json:"each,omitempty"`
	Batch int    `json:"batch,omitempty"` // the most keys in one call
}

// maxExplained bounds the list, which grows as a power of the depth of interfaces.
const maxExplained = 1000

// Explain lists the calls that a query would make, and makes none. Without
// variables, which are JSON, it takes every @skip and @include to let its field in.
func (e *Endpoint) Explain(query, operationName, variables string) ([]Step, error) {
	d, errs := e.parse(query)
	if errs != nil {
		return nil, errs
	}
	op, fault := d.operation(operationName)
	var given *value
	if variables != "" && fault == nil {
		if given = parseJSON([]byte(variables)); !given.isObject() {
			return nil, errors.New("the variables are not a JSON object")
		}
		given, fault = e.schema.coerceVariables(op, given)
	}
	var p *plan
	if fault == nil {
		p, fault = e.plan(d, op, given)
	}
	if fault != nil {
		return nil, faults{fault}
	}

	x := explainer{schema: e.schema, variables: given, steps: []Step{}}
	for _, f := range p.root.fields {
		from := Step{}
		if op.Operation == "mutation" {
			from.Round = x.rounds
		}
		x.explain(f, from)
	}
	slices.SortStableFunc(x.steps, func(a, b Step) int { return a.Round - b.Round })
	return x.steps, nil
}

type explainer struct {
	*schema
	variables *value
	steps     []Step
	rounds    int
	visited   int
}

func (x *explainer) explain(f *field, at Step) {
	if x.visited++; len(x.steps) == maxExplained || x.visited > maxSteps {
		return
	}
	at.Field = strings.TrimPrefix(at.Field+"."+f.node.Alias, ".")
	if s := f.source; s != nil {
		at.Round++
		step := Step{at.Round, at.Field, s.route, s.method, x.pathOf(f), at.Each, 0}
		if s.batch != nil {
			step.Batch = s.batch.max
		}
		if x.rounds = max(x.rounds, at.Round); !slices.Contains(x.steps, step) {
			x.steps = append(x.steps, step)
		}
	}
	if f.definition.Type.Elem != nil {
		at.Each = at.Field
	}
	for _, s := range f.selections {
		for i := 0; s.calls && i < len(s.fields); i++ {
			x.explain(s.fields[i], at)
		}
	}
}

// pathOf fills in the arguments, if they are all that the path needs, and are known.
func (x *explainer) pathOf(f *field) string {
	args, fault := x.coerceArguments(f, x.variables)
	templates := []template{f.source.path}
	path, _, _ := strings.Cut(f.source.written, "?")
	var pairs []string
	for _, p := range f.source.query {
		templates, pairs = append(templates, p.template), append(pairs, p.name+"="+p.template.written)
	}
	for _, t := range templates {
		for _, ref := range slices.Concat(t.placeholders...) {
			if fault != nil || ref.root != fromArgs || x.variables == nil && args.at(ref.trail) == nil {
				return strings.TrimSuffix(path+"?"+strings.Join(pairs, "&"), "?")
			}
		}
	}
	s := scope{client: new(Client), args: args}
	return s.path(f.source) + s.query(f.source)
}
