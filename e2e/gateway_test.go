//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestGatewayInFrontOfTheServices(t *testing.T) {
	t.Parallel()
	const secret = "a-token-for-the-gateway"
	services := testenv.Serve(t, testenv.AnyService(t))
	settings := func(route string) string {
		return fmt.Sprintf("tokens: [{name: app, secret: %s, scopes: [gateway]}]\ngateway: {listen: '127.0.0.1:0', routes: [{path: /, to: [%q], %s}]}",
			secret, services.URL, route)
	}
	s := testenv.Serve(t, settings("cache: 1h"))
	page, direct := s.GatewayURL+"/openapi.json", testenv.Get(t, services.URL+"/openapi.json").Body
	for _, want := range []string{"evenkeel; fwd=miss", "evenkeel; hit"} {
		if got := testenv.Get(t, page).Expect(t, 200, direct).Header.Get("Cache-Status"); got != want {
			t.Errorf("Cache-Status is %q, want %q", got, want)
		}
	}

	s.Configure(t, settings("auth: jwt"))
	testenv.Do(t, "POST", s.AdminURL+"/reload", "").Expect(t, 422, "there is no key")
	testenv.Get(t, page).Expect(t, 200)

	s.Configure(t, settings("auth: token"))
	testenv.Do(t, "POST", s.AdminURL+"/reload", "").Expect(t, 200)
	testenv.Get(t, page).Expect(t, 401)
	testenv.Get(t, page, "Authorization: Bearer "+secret).Expect(t, 200, direct)
	testenv.Get(t, s.AdminURL+"/metrics").Expect(t, 200,
		`evenkeel_gateway_cache_requests_total{result="hit"} 2`, fmt.Sprintf("evenkeel_gateway_backend_up{backend=%q} 1", services.URL))
}

func TestGatewayFinishesRequestsWhenStopped(t *testing.T) {
	t.Parallel()
	running := make(chan *testenv.Server, 1)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s := <-running
		s.Signal(t, syscall.SIGTERM)
		s.Log.Await(t, "draining")
		_, _ = io.WriteString(w, "finished")
	}))
	defer backend.Close()
	s := testenv.Serve(t, fmt.Sprintf("gateway: {listen: '127.0.0.1:0', routes: [{path: /, to: [%q]}]}", backend.URL))
	running <- s
	testenv.Get(t, s.GatewayURL).Expect(t, 200, "finished")
	if status := s.Wait(t); status != 0 {
		t.Errorf("exit status %d", status)
	}
}
