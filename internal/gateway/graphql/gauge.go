package graphql

import "github.com/vektah/gqlparser/v2/ast"

// maxSpreads is how deep fragments may lie within each other.
const maxSpreads = 50

// A gauge holds a query to the limits before it is validated, which is costly. It
// measures the query as if its fragments were written out, but reads each only once.
type gauge struct {
	limits     Options
	fragments  map[string]*measured
	conditions map[string]bool
	written    int // selections
	total      size
	fault      *fault
}

// A size counts spreads as fields too.
type size struct{ fields, aliases, depth, spreads int }

func (s *size) add(other size) {
	*s = size{s.fields + other.fields, s.aliases + other.aliases, max(s.depth, other.depth), max(s.spreads, other.spreads)}
}

type measured struct {
	*ast.FragmentDefinition
	size
	begun, done bool
}

func (g *gauge) failf(p *ast.Position, code, format string, args ...any) {
	if g.fault == nil {
		g.fault = faultf(code, format, args...).at(p)
	}
}

func (g *gauge) measure(d *ast.QueryDocument) {
	for _, f := range d.Fragments {
		if g.fragments[f.Name] != nil {
			g.failf(f.Position, codeValidation, "there are two fragments named %.100q", f.Name)
		}
		g.fragments[f.Name] = &measured{FragmentDefinition: f}
	}
	for _, op := range d.Operations {
		g.total.add(g.sizeOf(op.SelectionSet))
		g.check(g.total, op.Position)
	}
	for _, f := range d.Fragments {
		if !g.fragments[f.Name].begun {
			g.failf(f.Position, codeValidation, "the fragment %.100q is never used", f.Name)
		}
	}
}

func (g *gauge) check(s size, p *ast.Position) {
	switch l := g.limits; {
	case s.depth > l.maxDepth():
		g.failf(p, codeLimit, "the query is over %d fields deep", l.maxDepth())
	case s.aliases > l.maxAliases():
		g.failf(p, codeLimit, "the query has over %d aliases", l.maxAliases())
	case s.fields > l.maxFields():
		g.failf(p, codeLimit, "the query has over %d fields, with its fragments written out", l.maxFields())
	case s.spreads > maxSpreads:
		g.failf(p, codeLimit, "the query's fragments are over %d deep", maxSpreads)
	}
}

func (g *gauge) sizeOf(set ast.SelectionSet) (total size) {
	for _, selection := range set {
		if g.written++; g.fault != nil {
			return size{}
		}
		var s size
		switch selection := selection.(type) {
		case *ast.Field:
			s = g.sizeOf(selection.SelectionSet)
			if s.depth++; selection.Alias != selection.Name {
				s.aliases++
			}
		case *ast.InlineFragment:
			s = g.sizeOf(selection.SelectionSet)
			s.spreads++
		case *ast.FragmentSpread:
			s = g.sizeOfFragment(selection)
			s.spreads++
		}
		for _, d := range directivesOf(selection) {
			if v := argument(d, "if"); v != nil && v.Kind == ast.Variable {
				g.conditions[v.Raw] = true
			}
		}
		s.fields++
		total.add(s)
		g.check(total, selection.GetPosition())
	}
	return total
}

func (g *gauge) sizeOfFragment(spread *ast.FragmentSpread) size {
	switch f := g.fragments[spread.Name]; {
	case f == nil: // validation will say
		return size{}
	case !f.begun:
		f.begun = true
		f.size, f.done = g.sizeOf(f.SelectionSet), true
	case !f.done:
		g.failf(spread.Position, codeValidation, "the fragment %.100q is spread within itself", f.Name)
	}
	return g.fragments[spread.Name].size
}

func directivesOf(selection ast.Selection) ast.DirectiveList {
	switch selection := selection.(type) {
	case *ast.Field:
		return selection.Directives
	case *ast.InlineFragment:
		return selection.Directives
	}
	return selection.(*ast.FragmentSpread).Directives
}
