package cli

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

func TestDoctorSendsEveryHeader(t *testing.T) {
	got := make(chan http.Header, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got <- r.Header }))
	defer server.Close()
	flags := doctorCaptureFlags{Token: "unused", Header: []string{"Cookie: a=1", "cookie: b=2", "Authorization: Key 7"}}
	port, err := flags.port(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = port.MemStats(t.Context()) // the reply is no profile
	if h := <-got; !slices.Equal(h["Cookie"], []string{"a=1", "b=2"}) || !slices.Equal(h["Authorization"], []string{"Key 7"}) {
		t.Errorf("it sent %v", h)
	}
}
