package console

import (
	"encoding/json"
	"io"
	"net/http"
	"net/netip"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway"
)

const maxTrialBytes = 1 << 20 // of a query, and of what is shown of its reply

// tryQuery passes the reply on as text, whatever its status. The admin token is not passed on.
func (s *sitting) tryQuery(r *http.Request) (any, error) {
	var asked struct {
		Route         string `json:"route"`
		Authorization string `json:"authorization"`
		Body          string `json:"body"`
	}
	if err := json.NewDecoder(io.LimitReader(r.Body, maxTrialBytes)).Decode(&asked); err != nil {
		return nil, access.BadField("body", "must be JSON of up to 1 MiB: %v", err)
	}
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return nil, err
	}
	started := time.Now()
	trial := gateway.Trial{Route: asked.Route, Client: client.Addr().Unmap(), Authorization: asked.Authorization, Body: []byte(asked.Body)}
	status, body, err := s.Gateway.Try(r.Context(), trial, maxTrialBytes+1)
	return map[string]any{
		"status": status, "seconds": time.Since(started).Seconds(),
		"body": string(body[:min(len(body), maxTrialBytes)]), "cut": len(body) > maxTrialBytes,
	}, err
}
