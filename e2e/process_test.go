//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestServesAndStops(t *testing.T) {
	for _, sig := range []os.Signal{syscall.SIGTERM, syscall.SIGINT} {
		t.Run(sig.String(), func(t *testing.T) {
			s := testenv.Serve(t, testenv.AnyService(t))
			if ready := s.Log.Await(t, "ready"); ready["listen"] != s.URL || ready["admin"] != s.AdminURL {
				t.Errorf("logged %v, but serves on %s and %s", ready, s.URL, s.AdminURL)
			}
			testenv.Get(t, s.AdminURL+"/readyz").Expect(t, 200, "ok")
			testenv.Get(t, s.URL+"/openapi.json").Expect(t, 200, `"version":"`+testenv.Version+`"`)
			testenv.Get(t, s.AdminURL+"/metrics").Expect(t, 200,
				`evenkeel_http_requests_total{code="200",method="GET",route="/openapi.json"} 1`,
				`version="`+testenv.Version+`"} 1`, "go_goroutines ", "process_cpu_seconds_total ")

			s.Signal(t, sig)
			if status := s.Wait(t); status != 0 {
				t.Errorf("exit status %d, want 0", status)
			}
			s.Log.Await(t, "stopped")
		})
	}
}

func TestHangupReloads(t *testing.T) {
	service := testenv.AnyService(t)
	s := testenv.Serve(t, service)
	allowed := func() string {
		return testenv.Get(t, s.URL+"/openapi.json", "Origin: https://shop.example").Header.Get("Access-Control-Allow-Origin")
	}
	if got := allowed(); got != "" {
		t.Errorf("by default, %q is allowed", got)
	}

	s.Configure(t, service+"cors: {origins: [https://shop.example]}")
	s.Signal(t, syscall.SIGHUP)
	s.Log.Await(t, "reloaded")

	s.Configure(t, service+"cors: {origin: []}")
	s.Signal(t, syscall.SIGHUP)
	if refused := s.Log.Await(t, "reload refused"); !strings.Contains(fmt.Sprint(refused["faults"]), `did you mean "origins"?`) {
		t.Errorf("logged %v", refused)
	}
	if got := allowed(); got != "https://shop.example" {
		t.Errorf("after a good reload and a bad one, %q is allowed", got)
	}
}

func TestStopFinishesRequestUnderWay(t *testing.T) {
	s := testenv.Serve(t, testenv.AnyService(t))
	address := strings.TrimPrefix(s.URL, "http://")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	// The server's "100 Continue" shows that the request is under way.
	fmt.Fprint(conn, "GET /openapi.json HTTP/1.1\r\nHost: shop\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n")
	replies := bufio.NewReader(conn)
	if status := readStatus(t, replies); status != http.StatusContinue {
		t.Fatalf("status %d, want 100", status)
	}

	s.Signal(t, syscall.SIGTERM)
	s.Log.Await(t, "draining")
	testenv.Get(t, s.AdminURL+"/readyz").Expect(t, 503, "stopping")

	fmt.Fprint(conn, "0\r\n\r\n")
	if status, exit := readStatus(t, replies), s.Wait(t); status != http.StatusOK || exit != 0 {
		t.Errorf("status %d and exit status %d, want 200 and 0", status, exit)
	}
}

func readStatus(t *testing.T, r *bufio.Reader) int {
	t.Helper()
	resp, err := http.ReadResponse(r, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if _, err := io.Copy(io.Discard, resp.Body); err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode
}

func TestDrainDelayKeepsServingUntilSecondSignal(t *testing.T) {
	s := testenv.Serve(t, testenv.AnyService(t)+"drain: {delay: 1h}")
	s.Signal(t, syscall.SIGTERM)
	s.Log.Await(t, "draining")
	testenv.Get(t, s.AdminURL+"/readyz").Expect(t, 503)
	testenv.Get(t, s.AdminURL+"/healthz").Expect(t, 200)
	testenv.Get(t, s.URL+"/openapi.json").Expect(t, 200)

	s.Signal(t, syscall.SIGTERM)
	if status := s.Wait(t); status != -1 {
		t.Errorf("exit status %d, want death by the signal", status)
	}
}

func TestBusyPort(t *testing.T) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer ln.Close()
	for setting, layout := range map[string]string{
		"listen":       "listen: %s\nadmin: {listen: '127.0.0.1:0'}",
		"admin.listen": "listen: 127.0.0.1:0\nadmin: {listen: '%s'}",
	} {
		file := filepath.Join(t.TempDir(), "evenkeel.yaml")
		testenv.WriteFile(t, file, testenv.AnyService(t)+fmt.Sprintf(layout, ln.Addr()))
		p := testenv.Start(t, "serve", "--config", file)
		want := fmt.Sprintf("evenkeel: cannot listen on %s: address already in use; free the port, or set %s to another address\n", ln.Addr(), setting)
		if status := p.Wait(t); status != 1 || !strings.HasSuffix(p.Log.String(), want) {
			t.Errorf("exit status %d, want 1 and %q", status, want)
		}
	}
}
