package access

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/config"
)

func listed(tb testing.TB) (ps Proxies) {
	if err := config.Decode([]byte(`[10.1.2.3/8, "::1", "::ffff:192.0.2.0/120"]`), &ps); err != nil {
		tb.Fatal(err)
	}
	return ps
}

func linesOf(header http.Header) func(string) [][]byte {
	asBytes := map[string][][]byte{}
	for name, lines := range header {
		for _, line := range lines {
			asBytes[name] = append(asBytes[name], []byte(line))
		}
	}
	return func(name string) [][]byte { return asBytes[name] }
}

func TestClientAddress(t *testing.T) {
	ps := listed(t)
	for _, tt := range []struct{ peer, headers, want string }{
		{"203.0.113.9:1", "X-Forwarded-For: 198.51.100.1", "203.0.113.9"},
		{"[fe80::1%eth0]:1", "", "fe80::1"},
		{"10.0.0.1:1", "", "10.0.0.1"},
		{"[::ffff:10.0.0.1]:1", "X-Forwarded-For: 198.51.100.1", "198.51.100.1"},
		{"192.0.2.7:1", "X-Forwarded-For: 198.51.100.66, 198.51.100.1, 10.0.0.2", "198.51.100.1"},
		{"10.0.0.1:1", "X-Forwarded-For: 198.51.100.66\nX-Forwarded-For: 198.51.100.1:80,,\nX-Forwarded-For: 10.0.0.2", "198.51.100.1"},
		{"10.0.0.1:1", "X-Forwarded-For: 10.0.0.3, 10.0.0.2", "10.0.0.3"},
		{"[::1]:1", "X-Forwarded-For: [2001:db8::1]:443", "2001:db8::1"},
		{"[::1]:1", "X-Forwarded-For: 2001:db8::1", "2001:db8::1"},
		{"[::1]:1", `Forwarded: for=198.51.100.66, proto=https; For="[2001:db8::1]:1";by=x`, "2001:db8::1"},
		{"[::1]:1", "X-Real-IP: 198.51.100.1", "198.51.100.1"},
		{"[::1]:1", "X-Forwarded-For: 10.0.0.2\nForwarded: for=198.51.100.66\nX-Real-IP: 198.51.100.66", "10.0.0.2"},
		{"10.0.0.1:1", "X-Forwarded-For: 198.51.100.66, unknown, 10.0.0.2", "10.0.0.2"},
	} {
		r := &http.Request{RemoteAddr: tt.peer, Header: http.Header{}}
		for line := range strings.Lines(tt.headers) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			r.Header.Add(name, value)
		}
		peer, lines, want := netip.MustParseAddrPort(tt.peer).Addr(), linesOf(r.Header), netip.MustParseAddr(tt.want)
		if standard, fast := ps.ClientOf(r), ps.Client(peer, lines); standard != want || fast != want {
			t.Errorf("from %s with %q: got %v and %v, want %v", tt.peer, tt.headers, standard, fast, want)
		}
		if n := testing.AllocsPerRun(10, func() { ps.Client(peer, lines) }); n > 0 && !strings.Contains(tt.headers, "unknown") {
			t.Errorf("%q: %v allocations", tt.headers, n)
		}
	}
}

func TestAProxyIsNotAName(t *testing.T) {
	err := config.Decode([]byte("[proxy.example]"), new(Proxies))
	if err == nil || !strings.Contains(err.Error(), "10.0.0.0/8") {
		t.Errorf("got %v", err)
	}
}

func FuzzAClientCannotChooseItsAddress(f *testing.F) {
	f.Add(`10.0.0.1, "[::1]:80", for=x;`)
	ps, want := listed(f), netip.MustParseAddr("198.51.100.1")
	f.Fuzz(func(t *testing.T, sent string) {
		for name, added := range map[string]string{"X-Forwarded-For": ", 198.51.100.1", "Forwarded": ", for=198.51.100.1"} {
			if got := ps.Client(netip.IPv6Loopback(), linesOf(http.Header{name: {sent + added}})); got != want {
				t.Errorf("%s: got %v", name, got)
			}
			if got := ps.Client(netip.IPv6Loopback(), linesOf(http.Header{name: {sent}})); !got.IsValid() {
				t.Errorf("%s: got no address", name)
			}
		}
	})
}
