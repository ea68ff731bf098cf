package access

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/evenkeel-go/evenkeel/internal/config"
)

// AdminScope opens the admin listener. It implies no other scope.
const AdminScope = "admin"

var knownScopes = []string{
	AdminScope,
	"delivery:manage",
	"gateway",
	"phones:reveal", "phones:manage", "phones:route", "phones:real",
}

// A Scope is a right that a token holds and a route asks for.
type Scope string

// Validate refuses a scope that nothing asks for.
func (s Scope) Validate() error {
	if !slices.Contains(knownScopes, string(s)) {
		return config.Unknown("scope", string(s), knownScopes)
	}
	return nil
}

// A Token is what a client sends as "Authorization: Bearer SECRET".
type Token struct {
	Name   string        `yaml:"name"`
	Secret config.Secret `yaml:"secret"`
	Scopes []Scope       `yaml:"scopes"`
}

// Validate refuses a token that no client could send.
func (t Token) Validate() error {
	switch secret := t.Secret.Reveal(); {
	case t.Name == "":
		return errors.New("a token needs a name")
	case secret == "":
		return fmt.Errorf("the secret of %q is empty", t.Name)
	case strings.TrimSpace(secret) != secret || strings.ContainsFunc(secret, unicode.IsControl):
		return fmt.Errorf("the secret of %q has a line break, or a space at one end, which a header cannot carry", t.Name)
	}
	return nil
}

// Grants reports whether the token holds the scope.
func (t Token) Grants(scope Scope) bool { return slices.Contains(t.Scopes, scope) }

// Tokens is the setting of that name.
type Tokens []Token

// Validate refuses a shared secret, whose scopes would depend on the order.
func (ts Tokens) Validate() error {
	var errs []error
	owners := make(map[string]string)
	for _, t := range ts {
		if owner, taken := owners[t.Secret.Reveal()]; taken {
			errs = append(errs, fmt.Errorf("%q and %q have the same secret; give each its own", owner, t.Name))
		}
		owners[t.Secret.Reveal()] = t.Name
	}
	return errors.Join(errs...)
}

// Warnings lists what works, but is probably not meant.
func (ts Tokens) Warnings() []string {
	const shortSecret = 16
	var warnings []string
	for _, t := range ts {
		if len(t.Secret.Reveal()) < shortSecret {
			warnings = append(warnings, fmt.Sprintf("the secret of token %q is under %d characters, and could be guessed", t.Name, shortSecret))
		}
		if len(t.Scopes) == 0 {
			warnings = append(warnings, fmt.Sprintf("token %q has no scopes, so it opens nothing", t.Name))
		}
	}
	return warnings
}

// Grant reports whether any token holds the scope.
func (ts Tokens) Grant(scope Scope) bool {
	return slices.ContainsFunc(ts, func(t Token) bool { return t.Grants(scope) })
}
