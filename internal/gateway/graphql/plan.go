package graphql

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

const (
	// maxPlans of one document are kept. Others are made for each request.
	maxPlans = 4
	// plannedPerField is how many times its limit of fields a plan may look at: each
	// field of an interface is planned for each type.
	plannedPerField = 20
)

// A plan is an operation with its fragments, @skip and @include worked out. It is
// shared by requests, and does not change.
type plan struct {
	root   *selection
	fields int
}

type planKey struct {
	operation  *ast.OperationDefinition
	conditions string // the first letter of each one's value
}

// A selection is the fields that are asked of one type, in the order of the response.
type selection struct {
	fields []*field
	reach
}

// A reach is the calls that lie at or below a part of a plan.
type reach struct {
	calls   bool
	batches batchSet
}

func (r *reach) add(other reach) { *r = reach{r.calls || other.calls, r.batches | other.batches} }

// A field is one of a response's.
type field struct {
	*origin
	id         int
	node       *ast.Field // the first that asks for it
	definition *ast.FieldDefinition
	key        string // its name in JSON, with the colon
	named      *ast.Definition
	isCopied   bool // it is a scalar or an enum of its parent's, which anyone may see

	// These are for a field that has fields: those of each possible type.
	selections []*selection
	tags       *tags // nil for an object
	below      reach
}

// selectionOf returns nil if the value does not say which type it has.
func (f *field) selectionOf(v *value) *selection {
	if f.tags == nil {
		return f.selections[0]
	}
	if i := f.tags.indexOf(v); i >= 0 {
		return f.selections[i]
	}
	return nil
}

func (e *Endpoint) plan(d *document, op *ast.OperationDefinition, variables *value) (*plan, *fault) {
	key := planKey{operation: op}
	for _, name := range d.conditions {
		key.conditions += (variables.member(name).String() + "-")[:1]
	}
	d.mu.Lock()
	known := d.plans[key]
	d.mu.Unlock()
	if known != nil {
		return known, nil
	}

	root := e.schema.Query
	if op.Operation == ast.Mutation {
		root = e.schema.Mutation
	}
	p := &planner{schema: e.schema, variables: variables, budget: plannedPerField * e.maxFields(), made: map[string]*selection{}}
	made := &plan{root: p.selection(root, []*ast.Field{{SelectionSet: op.SelectionSet}})}
	if made.fields = p.fields; p.fault != nil {
		return nil, p.fault
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.plans) < maxPlans {
		d.plans[key] = made
	}
	return made, nil
}

type planner struct {
	*schema
	variables *value
	// made lets the types of an interface share what lies below them, or else a
	// plan would grow as a power of the depth.
	made           map[string]*selection
	fields, budget int
	fault          *fault
}

// selection merges what several nodes of one field ask of a type.
func (p *planner) selection(object *ast.Definition, nodes []*ast.Field) *selection {
	key := []byte(object.Name)
	for _, node := range nodes {
		key = fmt.Appendf(key, " %p", node)
	}
	if made := p.made[string(key)]; made != nil {
		return made
	}
	c := collector{planner: p, object: object, nodes: map[string][]*ast.Field{}, spread: map[string]bool{}}
	for _, node := range nodes {
		c.collect(node.SelectionSet)
	}
	s := new(selection)
	for _, name := range c.names {
		f := p.field(object, c.nodes[name])
		s.fields = append(s.fields, f)
		if s.add(f.below); f.source != nil {
			s.add(f.source.reach())
		}
	}
	p.made[string(key)] = s
	return s
}

func (s *source) reach() reach {
	if s.batch == nil {
		return reach{calls: true}
	}
	return reach{true, s.batch.bit}
}

func (p *planner) field(object *ast.Definition, nodes []*ast.Field) *field {
	f := &field{id: p.fields, node: nodes[0], key: `"` + nodes[0].Alias + `":`}
	p.fields++
	if f.node.Name == "__typename" {
		name := stringValue(object.Name)
		f.definition, f.origin = f.node.Definition, &origin{builtin: func(_, _ *value) *value { return name }}
	} else {
		f.definition = object.Fields.ForName(f.node.Name)
		f.origin = p.origins[f.definition]
	}
	if (f.node.Name == "__schema" || f.node.Name == "__type") && p.introspection == nil {
		p.fault = faultf(codeValidation, "introspection is off").at(f.node.Position)
	}
	if f.named = p.Types[f.definition.Type.Name()]; f.named.IsCompositeType() {
		f.tags = p.tags[f.named]
		for _, possible := range p.objectsOf(f.named) {
			s := p.selection(possible, nodes)
			f.selections, p.budget = append(f.selections, s), p.budget-1
			f.below.add(s.reach)
		}
	}
	f.isCopied = f.named.IsLeafType() && f.definition.Type.Elem == nil && len(f.definition.Arguments) == 0 &&
		f.source == nil && f.builtin == nil && len(f.scopes) == 0
	return f
}

// A collector is the specification's CollectFields.
type collector struct {
	*planner
	object *ast.Definition
	names  []string
	nodes  map[string][]*ast.Field
	spread map[string]bool
}

func (c *collector) collect(set ast.SelectionSet) {
	for _, selection := range set {
		if c.budget--; c.budget < 0 {
			c.fault = faultf(codeLimit, "the query asks too many fields of too many types")
		}
		if c.fault != nil || !c.includes(directivesOf(selection)) {
			continue
		}
		switch selection := selection.(type) {
		case *ast.Field:
			if c.nodes[selection.Alias] == nil {
				c.names = append(c.names, selection.Alias)
			}
			c.nodes[selection.Alias] = append(c.nodes[selection.Alias], selection)
		case *ast.InlineFragment:
			if c.applies(selection.TypeCondition) {
				c.collect(selection.SelectionSet)
			}
		case *ast.FragmentSpread:
			if !c.spread[selection.Name] && c.applies(selection.Definition.TypeCondition) {
				c.spread[selection.Name] = true
				c.collect(selection.Definition.SelectionSet)
			}
		}
	}
}

func (c *collector) applies(condition string) bool {
	return condition == "" || condition == c.object.Name || slices.Contains(c.PossibleTypes[condition], c.object)
}

func (p *planner) includes(list ast.DirectiveList) bool {
	for _, d := range list {
		if d.Name != "skip" && d.Name != "include" {
			continue
		}
		condition := d.Arguments.ForName("if").Value
		text := condition.Raw
		if condition.Kind == ast.Variable && p.variables == nil { // it is being explained
			continue
		} else if condition.Kind == ast.Variable {
			text = p.variables.member(condition.Raw).String()
		}
		if text != "true" && text != "false" {
			p.fault = faultf(codeBadInput, "the condition of @%s cannot be null", d.Name).at(d.Position)
		}
		if (text == "true") == (d.Name == "skip") {
			return false
		}
	}
	return true
}
