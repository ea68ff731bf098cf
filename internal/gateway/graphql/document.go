package graphql

import (
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

const (
	maxTokens = 15_000
	// maxFaults of a query are listed.
	maxFaults = 20
)

// A document is a valid query, and the plans that have been made of it.
type document struct {
	*ast.QueryDocument
	conditions []string // the variables that a @skip or an @include reads
	weight     int      // about its bytes, with its plans

	mu    sync.Mutex
	plans map[planKey]*plan
}

func (e *Endpoint) parse(text string) (*document, faults) {
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxTokens)
	if err != nil {
		found, ok := errors.AsType[*gqlerror.Error](err)
		if !ok {
			found = &gqlerror.Error{Message: err.Error()}
		}
		return nil, e.faultsOf(codeParse, gqlerror.List{found})
	}
	g := gauge{limits: e.Options, fragments: map[string]*measured{}, conditions: map[string]bool{}}
	if g.measure(parsed); g.fault != nil {
		return nil, faults{g.fault}
	}
	if errs := validator.ValidateWithRules(e.schema.Schema, parsed, validation); len(errs) > 0 {
		return nil, e.faultsOf(codeValidation, errs)
	}
	d := &document{QueryDocument: parsed, weight: 1024 + len(text) + 512*g.written + maxPlans*256*g.total.fields, plans: map[planKey]*plan{}}
	for name := range g.conditions {
		d.conditions = append(d.conditions, name)
	}
	return d, nil
}

// validation adds to the library's rules, which take an Int to have 64 bits.
var validation = func() *rules.Rules {
	all := rules.NewDefaultRules()
	all.AddRule("IntRange", func(on *validator.Events, addError validator.AddErrFunc) {
		on.OnValue(func(_ *validator.Walker, v *ast.Value) {
			if v.Kind != ast.IntValue || v.Definition == nil || v.Definition.Name != "Int" {
				return
			}
			if _, err := strconv.ParseInt(v.Raw, 10, 32); err != nil {
				addError(validator.Message("an Int has 32 bits, and cannot hold %s", v.Raw), core.At(v.Position))
			}
		})
	})
	return all
}()

func (e *Endpoint) faultsOf(code string, errs gqlerror.List) (list faults) {
	for _, err := range errs[:min(len(errs), maxFaults)] {
		message := err.Message
		if !e.introspects() { // a suggestion gives the schema away
			message, _, _ = strings.Cut(message, " Did you mean")
		}
		f := faultf(code, "%.1000s", message)
		f.Locations, list = err.Locations, append(list, f)
	}
	return list
}

func (d *document) operation(name string) (*ast.OperationDefinition, *fault) {
	if name == "" && len(d.Operations) != 1 {
		return nil, faultf(codeValidation, "the query has %d operations; it needs one, or an operationName", len(d.Operations))
	}
	if op := d.Operations.ForName(name); op != nil {
		return op, nil
	}
	return nil, faultf(codeValidation, "the query has no operation named %.100q", name)
}

// A shelf keeps the documents in use, by the SHA-256 of their text, and so is also
// the store of persisted queries. When half its room is taken, what has gone unused
// since the last such time is dropped.
type shelf struct {
	mu         sync.Mutex
	fresh, old map[hash]*document
	weight     int // of the fresh
}

type hash = [32]byte

const shelfBytes = 64 << 20

func (s *shelf) get(h hash) *document {
	s.mu.Lock()
	d, fresh := s.fresh[h]
	if !fresh {
		d = s.old[h]
	}
	s.mu.Unlock()
	if d != nil && !fresh {
		s.put(h, d)
	}
	return d
}

func (s *shelf) put(h hash, d *document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.weight += d.weight; s.fresh == nil || s.weight > shelfBytes/2 {
		s.fresh, s.old, s.weight = map[hash]*document{}, s.fresh, d.weight
	}
	s.fresh[h] = d
}
