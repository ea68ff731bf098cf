package console

import (
	"net/http"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/phones"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
)

// None of the calls in this file can return a real number: phones masks them first.

func (s *sitting) pools(r *http.Request) (any, error) { return s.Phones.Overview(r.Context()) }

func (s *sitting) pool(r *http.Request) (any, error) {
	query := r.URL.Query()
	return s.Phones.Pool(r.Context(), phones.PoolQuery{Pool: r.PathValue("pool"), State: query.Get("state"), After: query.Get("after")})
}

func (s *sitting) seller(r *http.Request) (any, error) {
	return s.Phones.Seller(r.Context(), r.URL.Query().Get("user"))
}

func (s *sitting) calls(r *http.Request) (any, error) {
	query := r.URL.Query()
	return s.Phones.Calls(r.Context(), phones.CallQuery{User: query.Get("user"), From: query.Get("from"), To: query.Get("to")})
}

// audit goes back from the server's clock, since a browser's may be wrong.
func (s *sitting) audit(r *http.Request) (any, error) {
	const century = 100 * 365 * 24 * 60
	query := r.URL.Query()
	q := audit.Query{User: query.Get("user"), Viewer: query.Get("viewer")}
	minutes, err := wholeNumber(r, "minutes")
	if err != nil {
		return nil, err
	}
	if after := query.Get("after"); after != "" {
		if q.From.UnmarshalText([]byte(after)) != nil {
			return nil, access.BadField("after", "must be the next of an earlier page")
		}
	} else if minutes > 0 && minutes < century {
		q.Since = time.Now().Add(-time.Duration(minutes) * time.Minute)
	}
	return s.Phones.Audit(r.Context(), q)
}
