package graphql

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// A root is what a placeholder starts with.
type root string

const (
	fromArgs     root = "args"
	fromParent   root = "parent"
	fromHeader   root = "header"
	fromIdentity root = "identity"
	fromClient   root = "client"
	fromBatch    root = "batch"
)

// A reference is such as args.input.title.
type reference struct {
	root  root
	trail trail
}

// A placeholder is the references in a pair of braces. The first that is not null counts.
type placeholder []reference

// A template is text with placeholders: literals[0], placeholders[0], literals[1], and so on.
type template struct {
	written      string
	literals     []string
	placeholders []placeholder
}

var placeholderPattern = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]`)

func parseTemplate(text string) (t template, _ error) {
	t.written = text
	literal, at := "", 0
	for _, found := range placeholderPattern.FindAllStringIndex(text, -1) {
		piece := text[found[0]:found[1]]
		literal, at = literal+text[at:found[0]], found[1]
		if piece == "{{" || piece == "}}" {
			literal += piece[:1]
			continue
		}
		p, err := parsePlaceholder(piece)
		if len(piece) == 1 {
			err = fmt.Errorf("a brace in %q has no partner; write a plain one twice", text)
		}
		if err != nil {
			return template{literals: []string{""}}, err
		}
		t.literals, t.placeholders, literal = append(t.literals, literal), append(t.placeholders, p), ""
	}
	t.literals = append(t.literals, literal+text[at:])
	return t, nil
}

func parsePlaceholder(braced string) (p placeholder, _ error) {
	for text := range strings.SplitSeq(strings.Trim(braced, "{}"), "|") {
		first, rest, _ := strings.Cut(strings.TrimSpace(text), ".")
		r := reference{root(first), trailOf(rest)}
		switch {
		case r.root == fromArgs, r.root == fromParent, r.root == fromBatch && rest == "", r.root == fromClient && rest == "address":
		case r.root == fromHeader && rest != "":
			r.trail = trail{http.CanonicalHeaderKey(rest)}
		case r.root == fromIdentity && rest != "":
			r.trail = trail{rest} // a claim's name may be a URL
		default:
			return nil, fmt.Errorf("%s is none of {args.NAME}, {parent.NAME}, {header.NAME}, {identity.CLAIM}, {client.address} and {batch}; write a plain brace twice", braced)
		}
		p = append(p, r)
	}
	return p, nil
}

// only returns the placeholder that is the whole template, or nil.
func (t *template) only() placeholder {
	if len(t.placeholders) == 1 && t.literals[0] == "" && t.literals[1] == "" {
		return t.placeholders[0]
	}
	return nil
}

// A shape is JSON whose strings are templates.
type shape struct {
	name     string // as a member
	kind     ast.ValueKind
	raw      string // of a number, a boolean or null
	template template
	items    []shape
}
