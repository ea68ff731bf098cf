// Package auth finds out who sent a request: by one of Evenkeel's tokens, by a
// JWT, or by asking the shop about a cookie.
package auth

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// HeaderPrefix starts the names of the fields that tell a back end the identity.
const HeaderPrefix = "X-Identity-"

// An Identity is a client that has been verified. It is shared, and never changed.
type Identity struct {
	Subject string // a token's name, or the claim sub; may be empty
	Scopes  []string
	Claims  map[string]any // as JSON has them, with numbers as json.Number
}

// Claim returns a claim as text, with the members of a list parted by spaces. It
// is empty if the claim is missing, or is an object.
func (id *Identity) Claim(name string) string { return textOf(id.Claims[name]) }

func textOf(claim any) string {
	switch claim := claim.(type) {
	case string:
		return claim
	case json.Number:
		return claim.String()
	case bool:
		return strconv.FormatBool(claim)
	case []any:
		members := make([]string, len(claim))
		for i := range claim {
			members[i] = textOf(claim[i])
		}
		return strings.Join(members, " ")
	}
	return ""
}

// identityOf takes the subject from the first of the claims named that is there.
func identityOf(claims map[string]any, subjects ...string) *Identity {
	id := &Identity{Claims: claims}
	for _, name := range subjects {
		if id.Subject = id.Claim(name); id.Subject != "" {
			break
		}
	}
	for _, name := range [...]string{"scope", "scp", "scopes"} {
		id.Scopes = slices.AppendSeq(id.Scopes, strings.FieldsSeq(id.Claim(name)))
	}
	return id
}

// A Checker knows one kind of credentials.
type Checker interface {
	// Identify returns neither an identity nor a problem for a guest. It looks only
	// at the request's host, header and turn.
	Identify(ctx context.Context, req *message.Request) (*Identity, *access.Problem)
	// Missing is the refusal of a guest.
	Missing() *access.Problem
}

// A Policy says who may use a route.
type Policy struct {
	Checker  Checker
	Scopes   []string // all of which a client must have
	Optional bool     // lets guests in, with no identity
	Claims   []string // that the back end is told
}

// Admit judges what the policy's checker found.
func (p *Policy) Admit(id *Identity) *access.Problem {
	switch {
	case id == nil && p.Optional:
		return nil
	case id == nil:
		return p.Checker.Missing()
	case !httpguts.ValidHeaderFieldValue(id.Subject) || strings.TrimSpace(id.Subject) != id.Subject:
		return unauthorized("the subject has a character that a header cannot carry")
	}
	for _, scope := range p.Scopes {
		if !slices.Contains(id.Scopes, scope) {
			return &access.Problem{Status: http.StatusForbidden, Detail: fmt.Sprintf("this needs the scope %q", scope)}
		}
	}
	return nil
}

// Describe adds the fields that tell a back end the identity.
func (p *Policy) Describe(id *Identity, h *message.Header) {
	add := func(name, value string) {
		if value != "" && httpguts.ValidHeaderFieldValue(value) {
			h.Add(name, value)
		}
	}
	add(HeaderPrefix+"Subject", id.Subject)
	add(HeaderPrefix+"Scopes", strings.Join(id.Scopes, " "))
	for _, claim := range p.Claims {
		add(FieldOf(claim), id.Claim(claim))
	}
}

// FieldOf names the field that carries a claim. Of a claim named by a URL, as many
// are, it takes the last part.
func FieldOf(claim string) string {
	claim = claim[strings.LastIndexByte(claim, '/')+1:]
	return http.CanonicalHeaderKey(HeaderPrefix + strings.NewReplacer("_", "-", ":", "-", ".", "-").Replace(claim))
}

func unauthorized(detail string) *access.Problem {
	return &access.Problem{Status: http.StatusUnauthorized, Detail: detail}
}

var errNoBearer = unauthorized(`this needs a token; send "Authorization: Bearer TOKEN"`)

// authorization joins the field's lines, so that a second one, which a back end
// might prefer, spoils the first.
func authorization(req *message.Request) string { return req.Header.Joined("Authorization") }
