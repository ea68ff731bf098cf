package auth

import (
	"context"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// Tokens checks the tokens of Evenkeel's own config that have a scope.
type Tokens struct {
	Guard *access.Guard
	Scope access.Scope
}

// Identify implements [Checker].
func (t Tokens) Identify(_ context.Context, req *message.Request) (*Identity, *access.Problem) {
	if authorization(req) == "" {
		return nil, nil
	}
	token, problem := t.Guard.Admit([]byte(authorization(req)), t.Scope)
	if problem != nil {
		return nil, problem
	}
	id := &Identity{Subject: token.Name}
	for _, scope := range token.Scopes {
		id.Scopes = append(id.Scopes, string(scope))
	}
	return id, nil
}

// Missing implements [Checker].
func (Tokens) Missing() *access.Problem { return errNoBearer }
