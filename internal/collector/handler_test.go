package collector

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image/gif"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const (
	asJSON = "Content-Type: application/json"
	asForm = "Content-Type: application/x-www-form-urlencoded"
	asText = "Content-Type: text/plain;charset=UTF-8"
	tp2    = "POST /com.snowplowanalytics.snowplow/tp2"

	formData = "--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1 & 2\r\n--b--\r\n"
)

func TestWaysIn(t *testing.T) {
	f := start(t, "snowplow: {paths: [/com.shop/t]}")
	for _, tt := range []struct {
		request, body, header string
		status                int
		source, data          string
	}{
		{"GET /v1/events?a=1&a=2", "", asText, 204, "events", `{"a":["1","2"]}`},
		{"GET /v1/events.gif?a=1", "", asText, 200, "events", `{"a":"1"}`},
		{"POST /v1/events?a=beacon", "", asText, 204, "events", `{"a":"beacon"}`},
		{"POST /v1/events", "a=1+2\n", asForm, 204, "events", `{"a":"1 2"}`},
		{"POST /v1/events", "a=text", asText, 204, "events", `{"a":"text"}`},
		{"POST /v1/events", formData, "Content-Type: multipart/form-data; boundary=b", 204, "events", `{"a":"1 & 2"}`},
		{"POST /v1/events", "\ufeff {\"a\": 1}", "Content-Type: Application/JSON ; charset=utf-8", 204, "events", `{"a":1}`},
		{"POST /v1/events", `{"by":"curl"}`, asForm, 204, "events", `{"by":"curl"}`},
		{"POST /v1/events", `[{"a":1},{"a":2}]`, asText, 204, "events", `{"a":1} {"a":2}`},
		{"POST /v1/events", "{\"a\":1}\r\n\r\n{\"a\":2}\r\n", "Content-Type: application/x-ndjson", 204, "events", `{"a":1} {"a":2}`},
		{"POST /v1/events", zipped("a=zip"), "Content-Encoding: GZIP", 204, "events", `{"a":"zip"}`},
		{"POST /v1/events", zipped(`{"a":"unlabelled"}`), asText, 204, "events", `{"a":"unlabelled"}`},
		{"POST /v1/events", `[]`, asJSON, 204, "", ""},
		{"HEAD /v1/events?a=1", "", asText, 204, "", ""},
		{"GET /i?e=pv", "", asText, 200, "snowplow", `{"e":"pv"}`},
		{"GET /com.shop/t?e=pv", "", asText, 200, "snowplow", `{"e":"pv"}`},
		{tp2, `{"data":[{"e":"pv"},{"e":"se"}]}`, asJSON, 200, "snowplow", `{"e":"pv"} {"e":"se"}`},
		{"POST /com.shop/t", `{"data":[{"e":"pv"}]}`, asText, 200, "snowplow", `{"e":"pv"}`},
		{"POST /v1/batch", zipped(`{"batch":[{"n":1}],"context":{"c":2}}`), asForm, 200, "segment", `{"n":1,"context":{"c":2}}`},
		{"POST /v1/identify", `{"userId":"u"}`, asJSON, 200, "segment", `{"userId":"u","type":"identify"}`},
		{"POST /v1/t", `{}`, asText, 200, "segment", `{"type":"track"}`},
		{"GET /v1/pixel/page?data=" + base64.StdEncoding.EncodeToString([]byte(`{"n":">>>>"}`)), "", asText, 200, "segment", `{"n":">>>>","type":"page"}`},
	} {
		before := len(f.export())
		f.do(tt.request, tt.body, tt.header).Expect(t, tt.status)
		var data []string
		for _, l := range f.export()[before:] {
			if data = append(data, string(l.Data)); l.Source != tt.source {
				t.Errorf("%s: the source is %s", tt.request, l.Source)
			}
		}
		if got := strings.Join(data, " "); got != tt.data {
			t.Errorf("%s %q: stored %s, want %s", tt.request, tt.body, got, tt.data)
		}
	}
	f.wantMetric(4, "events_total", "segment")
}

func TestThePixelIsOne(t *testing.T) {
	reply := start(t, "{}").do("GET /v1/events.gif", "")
	image, err := gif.Decode(strings.NewReader(reply.Body))
	must(t, err)
	if _, _, _, alpha := image.At(0, 0).RGBA(); alpha != 0 || image.Bounds().Dx() != 1 || reply.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("alpha %d, bounds %v, headers %v", alpha, image.Bounds(), reply.Header)
	}
}

func TestWhatCanNeverBeReadIsRefusedForGood(t *testing.T) {
	f := start(t, "max_body: 100KB")
	good := zipped(`{"a":1}`)
	for _, tt := range []struct{ request, body, header, want string }{
		{"POST /v1/events", "", asJSON, "there is no event"},
		{"POST /v1/events", `{"a":`, asJSON, "ends too soon"},
		{"POST /v1/events", `a=1`, asJSON, "broken at byte 1"},
		{"POST /v1/events", "// exported\n{}", asForm, "neither JSON nor a form"},
		{"POST /v1/events", `hello`, asText, "neither JSON nor a form"},
		{"POST /v1/events", "\xff\xfe{\x00}\x00", asJSON, "UTF-16"},
		{"POST /v1/events", formData[:60], "Content-Type: multipart/form-data; boundary=b", "not a whole multipart form"},
		{"POST /v1/events", strings.Repeat(`{"a":`, 10_000), asJSON, "nested over 64"},
		{"POST /v1/events", zipped(strings.Repeat(" ", 20_000_000)), asJSON, "over 100000 bytes once it is unpacked"},
		{"POST /v1/events", good[:len(good)-3], asJSON, "not whole gzip"},
		{"POST /v1/events", `{}`, "Content-Encoding: gzip", "not whole gzip"},
		{"POST /v1/events", `{}`, "Content-Encoding: br", "not supported"},
		{tp2, strings.Repeat(" ", 100_001), asJSON, "over 100000 bytes"},
		{tp2, `{"e":"pv"}`, asJSON, "array of events"},
		{"POST /v1/batch", `{"batch":[1]}`, asJSON, `"code":"bad_request","message":"event 1`},
		{"GET /v1/pixel/track?data=!", "", asJSON, "not base64"},
	} {
		f.do(tt.request, tt.body, tt.header).Expect(t, 400, tt.want)
	}
	wantRun(t, f.export(), 0, 0)
}

func FuzzWhatIsAcknowledgedIsExported(f *testing.F) {
	requests := []string{"POST /v1/events", "POST /v1/batch", "POST /v1/track", tp2}
	labels := []string{asJSON, asForm, asText, "Content-Type: multipart/form-data; boundary=b", "Content-Type: application/x-ndjson"}
	f.Add(uint8(0), uint8(3), formData)
	f.Add(uint8(1), uint8(1), zipped(`{"batch":[{"writeKey":1}]}`))
	f.Fuzz(func(t *testing.T, request, label uint8, body string) {
		f := start(t, "max_body: 10KB")
		status := f.do(requests[int(request)%len(requests)], body, labels[int(label)%len(labels)]).Status
		if stored := len(f.export()); status > 400 || status == 400 && stored > 0 || float64(stored) != f.metric("events_total", "events")+
			f.metric("events_total", "segment")+f.metric("events_total", "snowplow") {
			t.Errorf("status %d, and %d events", status, stored)
		}
	})
}

func TestWriteKeys(t *testing.T) {
	f := start(t, "write_keys: [shop, app]")
	basic := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("KEY:"))
	for _, tt := range []struct{ request, body, header string }{
		{"GET /v1/events?no_write_key=1&write_key=KEY", "", asText},
		{"GET /v1/events", "", "X-Write-Key: KEY"},
		{"GET /v1/events", "", "Authorization: Bearer KEY"},
		{"POST /v1/events", "a=1&writeKey=KEY", asForm},
		{"POST /v1/events", `{"write_key":"KEY"}`, asText},
		{"POST /v1/batch", `{"batch":[{}]}`, basic},
		{"POST /v1/batch", `{"batch":[{}],"writeKey":"KEY"}`, asJSON},
		{"POST /v1/b", `{"batch":[{"writeKey":"KEY"}]}`, asText},
		{"POST /beacon/v1/batch?writeKey=KEY", `{"batch":[{}]}`, asText},
		{"GET /i?aid=KEY", "", asText},
		{tp2, `{"data":[{"aid":"KEY"}]}`, asJSON},
	} {
		for key, good := range map[string]bool{"shop": true, "other": false, "": false} {
			fill := strings.NewReplacer(basic, "Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte(key+":")), "KEY", key).Replace
			before := len(f.export())
			reply := f.do(fill(tt.request), fill(tt.body), fill(tt.header))
			if stored := len(f.export()) > before; stored != good || good && f.last().WriteKey != key || !good && reply.Status != 401 {
				t.Errorf("%+v with the key %q: status %d, stored %t", tt, key, reply.Status, stored)
			}
		}
	}
	f.do("GET /v1/projects/shop/settings", "").Expect(t, 200, `"apiKey":"shop"`)
	f.do("GET /v1/projects/other/settings", "").Expect(t, 401)
	f.do("GET /sourceConfig/?writeKey=other", "").Expect(t, 401)

	must(t, f.configure("{}"))
	f.do("GET /v1/events", "", "Authorization: Bearer a-session").Expect(t, 204)
	if key := f.last().WriteKey; key != "" {
		t.Errorf("a token was stored: %q", key)
	}
}

func TestOrigins(t *testing.T) {
	f := start(t, "origins: [https://Shop.example]")
	for header, status := range map[string]int{
		"Origin: https://shop.example": 204, "Referer: https://shop.example/a?b": 204, "User-Agent: a server": 204,
		"Origin: https://other.example": 403, "Origin: null": 403, "Referer: https://shop.example.other.example/": 403,
	} {
		f.do("GET /v1/events", "", header).Expect(t, status)
	}
	if stored := len(f.export()); stored != 3 {
		t.Errorf("stored %d events", stored)
	}
	const asks = "Access-Control-Request-Method: POST"
	f.do("OPTIONS /v1/t", "", "Origin: https://other.example", asks).Expect(t, 403)
	must(t, f.configure("{}"))
	f.do("OPTIONS /v1/t", "", "Origin: https://other.example", asks).Expect(t, 204)
}

func TestTheClientsAddress(t *testing.T) {
	const proxy = "trusted_proxies: [192.0.2.0/24]\n"
	for _, tt := range []struct{ settings, forwarded, want string }{
		{"{}", "198.51.100.9", "192.0.2.77"},
		{proxy, "203.0.113.1, 198.51.100.9", "198.51.100.9"},
		{proxy + "ip: truncate", "198.51.100.9", "198.51.100.0"},
		{proxy + "ip: truncate", "2001:db8:1:2::9", "2001:db8:1::"},
		{proxy + "ip: drop", "198.51.100.9", ""},
	} {
		f := start(t, tt.settings)
		f.do("GET /v1/events", "", "X-Forwarded-For: "+tt.forwarded, "User-Agent: agent", "Referer: https://shop.example/")
		if l := f.last(); l.IP != tt.want || l.UserAgent != "agent" || l.Referer != "https://shop.example/" {
			t.Errorf("%+v: stored %+v", tt, l)
		}
	}
}

func TestTheNetworkUser(t *testing.T) {
	f := start(t, "snowplow: {cookie_name: nu, cookie_domain: shop.example}")
	visit := func(request string, headers ...string) (*http.Cookie, line) {
		cookie, _ := http.ParseSetCookie(f.do(request, "", headers...).Expect(t, 200).Header.Get("Set-Cookie"))
		return cookie, f.last()
	}
	first, l := visit("GET /i")
	if first.Name != "nu" || first.Domain != "shop.example" || first.MaxAge != 365*24*3600 || first.Secure || l.NetworkUserID != first.Value || len(first.Value) != 36 {
		t.Fatalf("the first visit set %v, and stored %+v", first, l)
	}
	has := "Cookie: a=b; nu=" + first.Value
	if again, l := visit("GET /i", has, "Origin: https://shop.example"); l.NetworkUserID != first.Value || !again.Secure || again.SameSite != http.SameSiteNoneMode {
		t.Errorf("the second set %v, and stored %+v", again, l)
	}
	const given = "01234567-89ab-4def-8123-456789abcdef"
	if cookie, _ := visit("GET /i?nuid="+given, has); cookie.Value != given {
		t.Errorf("with nuid: %v", cookie)
	}
	if cookie, _ := visit("GET /i?nuid=x%0D%0ALocation:+y", has); cookie.Value != first.Value {
		t.Errorf("with a nuid that is none: %v", cookie)
	}

	if cookie, l := visit("GET /i", has, "SP-Anonymous: *"); cookie != nil || l.IP != "" || l.NetworkUserID != "" {
		t.Errorf("an anonymous visit set %v, and stored %+v", cookie, l)
	}
	must(t, f.configure("snowplow: {anonymous: true}"))
	if cookie, l := visit("GET /i"); cookie != nil || l.IP != "" {
		t.Errorf("anonymous mode set %v, and stored %+v", cookie, l)
	}
}

// The way from the socket to the acknowledgement, with a real socket and a real disk.
func TestAcknowledgingAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	var cfg Config
	must(t, config.Decode([]byte(`{write_keys: [k], origins: ["https://shop.example"], trusted_proxies: [127.0.0.1], ip: truncate, spool: {commit_window: 0s, min_free: 0B}}`), &cfg))
	s := New(t.TempDir(), slog.New(slog.DiscardHandler))
	commit, _, err := s.Prepare(t.Context(), cfg, false)
	must(t, err)
	commit()
	must(t, s.Start(t.Context()))
	defer func() { must(t, s.Stop()) }()

	ln, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	server := httpd.New(s.Routes(), new(access.Guard), s.log)
	go server.Serve(ln) //nolint:errcheck // it ends with Shutdown
	defer func() { must(t, server.Shutdown(context.Background())) }()
	conn, err := net.Dial("tcp", ln.Addr().String())
	must(t, err)
	defer conn.Close()

	replies := bufio.NewReader(conn)
	for _, tt := range []struct{ request, body, header string }{
		{"GET /v1/events?write_key=k&" + strings.Repeat("a=%20&", 170), "", asText},
		{"POST /v1/events", `[{"write_key":"k"},{"b":"\u00e9"}]`, asJSON},
		{"POST /v1/events", "{}\n{}", "X-Write-Key: k"},
		{"GET /i?aid=k", "", "Cookie: sp=01234567-89ab-4def-8123-456789abcdef"},
		{tp2, `{"data":[{"aid":"k"}]}`, asJSON},
		{"POST /v1/batch", zipped(`{"batch":[{},{}]}`), "Authorization: Basic azo="},
	} {
		request := fmt.Appendf(nil, "%s HTTP/1.1\r\nHost: h\r\nOrigin: https://shop.example\r\nX-Forwarded-For: 198.51.100.9\r\n%s\r\nContent-Length: %d\r\n\r\n%s",
			tt.request, tt.header, len(tt.body), tt.body)
		exchange := func() {
			_, err := conn.Write(request)
			must(t, err)
			if start, _ := replies.Peek(len("HTTP/1.1 2")); !bytes.Equal(start, []byte("HTTP/1.1 2")) {
				text, _ := io.ReadAll(io.LimitReader(replies, int64(replies.Buffered())))
				t.Fatalf("%s: got %s", tt.request, text)
			}
			_, _ = replies.Discard(replies.Buffered()) // a reply leaves in one write
		}
		for range 2 * runtime.GOMAXPROCS(0) { // each inflater makes its buffers once
			exchange()
		}
		if n := testing.AllocsPerRun(30, exchange); n > 0 {
			t.Errorf("%.40s: %v allocations", tt.request, n)
		}
	}
}
