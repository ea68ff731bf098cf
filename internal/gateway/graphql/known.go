package graphql

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
)

// known are the only documents that may be run.
type known struct {
	byID     map[string]*document // a manifest's, and the SHA-256 of the text
	byTokens map[hash]*document
}

// readKnown reads files of a document each, and manifests: Apollo's, or an object of texts by ID.
func (e *Endpoint) readKnown(path string) (*known, error) {
	sources, err := readSources(path, ".graphql", ".gql", ".json")
	if err != nil {
		return nil, err
	}
	k := &known{map[string]*document{}, map[hash]*document{}}
	var errs fileFaults
	add := func(where, id, text string) {
		d, faults := e.parse(text)
		if faults != nil {
			errs = append(errs, fmt.Sprintf("%s: %v", where, faults))
		}
		k.byID[id], k.byID[fmt.Sprintf("%x", sha256.Sum256([]byte(text)))], k.byTokens[hashOfTokens(text)] = d, d, d
	}
	for _, s := range sources {
		if !strings.EqualFold(filepath.Ext(s.Name), ".json") {
			add(s.Name, "", s.Input)
		} else if manifest := parseJSON([]byte(s.Input)); !manifest.isObject() {
			errs = append(errs, fmt.Sprintf("%s is not a JSON object", s.Name))
		} else if operations := manifest.member("operations"); operations.isList() {
			for _, op := range operations.items {
				add(s.Name+", "+op.member("name").String(), op.member("id").String(), op.member("body").String())
			}
		} else {
			for _, op := range manifest.items {
				add(s.Name+", "+op.name, op.name, op.String())
			}
		}
	}
	delete(k.byID, "")
	return k, errs.orNil()
}

func (k *known) find(r *request) (*document, faults) {
	if r.query == "" {
		if d := k.byID[strings.TrimPrefix(r.id, "sha256:")]; d != nil {
			return d, nil
		} else if d := k.byID[r.id]; d != nil {
			return d, nil
		}
		return nil, faults{errNotPersisted}
	}
	if d := k.byTokens[hashOfTokens(r.query)]; d != nil {
		return d, nil
	}
	return nil, faults{faultf(codeNotListed, "this query is not one of the known operations")}
}

// hashOfTokens ignores spaces, commas and comments. It is zero for text that is too long, or no GraphQL.
func hashOfTokens(text string) hash {
	var tokens []byte
	in := lexer.New(&ast.Source{Input: text})
	for range maxTokens + 1 {
		switch token, err := in.ReadToken(); {
		case err != nil:
			return hash{}
		case token.Kind == lexer.EOF:
			return sha256.Sum256(tokens)
		case token.Kind != lexer.Comment:
			tokens = appendString(append(tokens, byte(token.Kind)), token.Value)
		}
	}
	return hash{}
}
