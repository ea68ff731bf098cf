package phones

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
)

// clockSkew is how far the shop's clock may be ahead of ours. It lengthens no ticket's life.
const clockSkew = 5 * time.Second

// ticketClaims keep the payload, so that it is read as any other body is.
type ticketClaims struct {
	jwt.RegisteredClaims
	payload []byte
}

func (c *ticketClaims) UnmarshalJSON(payload []byte) error {
	var times struct{ Exp, Nbf *jwt.NumericDate }
	err := json.Unmarshal(payload, &times)
	c.ExpiresAt, c.NotBefore, c.payload = times.Exp, times.Nbf, append([]byte(nil), payload...)
	return err
}

// parseTicket fills the scratch with the viewer and the one item that the shop has signed.
func (sc *scratch) parseTicket(ticket string, p *policy) error {
	var claims ticketClaims
	_, err := jwt.ParseWithClaims(ticket, &claims, func(*jwt.Token) (any, error) { return []byte(p.Tickets.Secret.Reveal()), nil },
		jwt.WithValidMethods([]string{"HS256", "HS384", "HS512"}), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew))
	switch life := p.Tickets.maxLife(); {
	case errors.Is(err, jwt.ErrTokenExpired) || err == nil && time.Until(claims.ExpiresAt.Time) <= 0:
		return refuseTicket("has expired; load the page again")
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return refuseTicket(`has no "exp", or is not valid yet`)
	case err != nil:
		return refuseTicket("is not a JWT that is signed by HS256 with phones.tickets.secret")
	case time.Until(claims.ExpiresAt.Time) > life+clockSkew:
		return refuseTicket(fmt.Sprintf(`has an "exp" more than %v away`, life))
	}

	signed := sc.in.parse(claims.payload)
	sc.viewer = signed.id("viewer")
	sc.Items = append(sc.Items[:0], lookup.Item{
		ID: signed.id("item"), User: signed.id("user"), Label: signed.optionalID("label"),
		MayBeAnonymous: p.categories.has(signed.id("category")),
	})
	if sc.in.problem != nil {
		return within("ticket", sc.in.problem)
	}
	return nil
}

func refuseTicket(why string) error {
	return &access.Problem{Status: http.StatusUnauthorized, Field: "ticket", Detail: "the ticket " + why}
}
