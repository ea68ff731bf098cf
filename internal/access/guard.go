// Package access decides who may call what, and words the refusals. It is tied
// to no HTTP server, so that every listener keeps the same rules.
package access

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"sync/atomic"
)

// A Guard holds the tokens and origins in force. Its methods may run at once.
// The zero Guard knows no token and allows no origin.
type Guard struct {
	rules atomic.Pointer[rules]
}

// rules is never changed once a Guard holds it.
type rules struct {
	keys    []key
	origins map[Origin]bool
}

// A key is a token with its secret hashed, so that comparing takes the same
// time whatever the secret's length.
type key struct {
	digest [sha256.Size]byte
	Token
}

var (
	errNoToken  = &Problem{Status: http.StatusUnauthorized, Detail: `this needs a token; send "Authorization: Bearer SECRET"`}
	errBadToken = &Problem{Status: http.StatusUnauthorized, Detail: "the token is not known"}

	noRules rules
)

// Set replaces the tokens and origins, both at once.
func (g *Guard) Set(tokens Tokens, cors CORS) {
	r := &rules{origins: make(map[Origin]bool)}
	for _, t := range tokens {
		r.keys = append(r.keys, key{sha256.Sum256([]byte(t.Secret.Reveal())), t})
	}
	for _, origin := range cors.Origins {
		r.origins[origin] = true
	}
	g.rules.Store(r)
}

func (g *Guard) load() *rules {
	if r := g.rules.Load(); r != nil {
		return r
	}
	return &noRules
}

// Admit returns the token of an Authorization header, or why it does not give
// the scope. When it does, Admit allocates nothing.
func (g *Guard) Admit(authorization []byte, scope Scope) (*Token, *Problem) {
	scheme, secret, _ := bytes.Cut(authorization, []byte(" "))
	secret = bytes.TrimLeft(secret, " ")
	if len(secret) == 0 || !bytes.EqualFold(scheme, []byte("Bearer")) {
		return nil, errNoToken
	}
	token := g.load().find(secret)
	switch {
	case token == nil:
		return nil, errBadToken
	case !token.Grants(scope):
		return nil, &Problem{Status: http.StatusForbidden, Detail: fmt.Sprintf("token %q lacks the scope %q", token.Name, scope)}
	}
	return token, nil
}

// find compares with every key, wherever the match is.
func (r *rules) find(secret []byte) (token *Token) {
	digest := sha256.Sum256(secret)
	for i := range r.keys {
		if subtle.ConstantTimeCompare(digest[:], r.keys[i].digest[:]) == 1 {
			token = &r.keys[i].Token
		}
	}
	return token
}

var everyOrigin = []byte(anyOrigin)

// AllowOrigin takes a request's Origin header, and returns the value of
// Access-Control-Allow-Origin, or nil for none. If varies, another origin may
// get another answer, and caches must be told so even when this one has none.
func (g *Guard) AllowOrigin(origin []byte) (allow []byte, varies bool) {
	switch origins := g.load().origins; {
	case len(origins) == 0:
		return nil, false
	case origins[anyOrigin]:
		return everyOrigin, false
	case origins[Origin(origin)]:
		return origin, true
	default:
		return nil, true
	}
}
