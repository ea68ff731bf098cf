package httpd

import (
	"net/http"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

var trackRoute = Route{
	Method: "POST", Path: "/track", MaxBody: 100_000,
	Origins: func(origin []byte) bool { return string(origin) == "https://blog.example" },
	Reword: func(p access.Problem) access.Problem {
		p.Code = "no"
		return p
	},
	Handle: func(*fasthttp.RequestCtx) error { return nil },
}

func TestARouteMayHaveItsOwnOrigins(t *testing.T) {
	f := newFixture(t, trackRoute).start(t)
	const blog, asks = "Origin: https://blog.example", "Access-Control-Request-Method: POST"
	reply := testenv.Do(t, "OPTIONS", f.url+"/track", "", blog, asks, "Access-Control-Request-Headers: sp-anonymous").Expect(t, 204)
	for name, want := range map[string]string{"Origin": "https://blog.example", "Credentials": "true", "Headers": "sp-anonymous"} {
		if got := reply.Header.Get("Access-Control-Allow-" + name); got != want {
			t.Errorf("Access-Control-Allow-%s is %q, want %q", name, got, want)
		}
	}
	testenv.Do(t, "OPTIONS", f.url+"/track", "", origin, asks).Expect(t, 403)
	testenv.Do(t, "OPTIONS", f.url+"/echo", "", blog, asks).Expect(t, 403)
}

func TestUnreadBodiesAreRefusedInTheRoutesWords(t *testing.T) {
	f := newFixture(t, trackRoute).start(t)
	const start = "POST /track HTTP/1.1\r\nHost: x\r\n"
	f.send(t, start+"Content-Length: 100001\r\n\r\n").reply(t).Expect(t, 413, `"code":"no"`, `"message":"the body is over 100000 bytes"`)
	f.send(t, start+"Transfer-Encoding: chunked\r\n\r\nfffff\r\n").reply(t).Expect(t, 413, `"code":"no"`)
}

func TestLargeBodiesShareABound(t *testing.T) {
	f := newFixture(t, trackRoute)
	f.arrivals.room = 150_000
	f.start(t)
	large := strings.Repeat("x", 100_000)
	slow := f.send(t, "POST /track HTTP/1.1\r\nHost: x\r\nContent-Length: 100000\r\n\r\n")
	testenv.Eventually(t, "the slow body to begin", f.arrivals.any.Load)

	if reply := testenv.Do(t, "POST", f.url+"/track", large).Expect(t, http.StatusServiceUnavailable); reply.Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	testenv.Do(t, "POST", f.url+"/track", "small").Expect(t, 200)

	if _, err := slow.Write([]byte(large)); err != nil {
		t.Fatal(err)
	}
	slow.reply(t).Expect(t, 200)
	testenv.Do(t, "POST", f.url+"/track", large).Expect(t, 200)
}
