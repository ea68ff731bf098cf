package httpcache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

const callTime = 40 * time.Millisecond

// An origin is a cached back end in virtual time. Its replies name the call that made them.
type origin struct {
	t     *testing.T
	cache *Cache
	route *Route
	calls atomic.Int32
	last  atomic.Pointer[message.Request]

	mu      sync.Mutex
	status  int // 0 is an error
	header  message.Header
	takes   time.Duration
	chunked func(body io.Reader) io.Reader // if set, the length is unknown
}

func inBubble(t *testing.T, name string, test func(o *origin)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			c, err := New(16 << 20)
			if err != nil {
				t.Fatal(err)
			}
			defer c.Close()
			o := &origin{t: t, cache: c, status: http.StatusOK, takes: callTime}
			o.route = &Route{Lifetime: time.Second, Stale: time.Minute, Next: o}
			test(o)
			time.Sleep(time.Hour)
			if synctest.Wait(); len(c.flights) > 0 {
				t.Errorf("%d flights are left", len(c.flights))
			}
		})
	})
}

// headerOf takes "Name: value|Name: value".
func headerOf(lines string) (h message.Header) {
	for line := range strings.SplitSeq(lines, "|") {
		if name, value, ok := strings.Cut(line, ": "); ok {
			h.Add(name, value)
		}
	}
	return h
}

func (o *origin) says(status int, header string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.status, o.header = status, headerOf(header)
}

func (o *origin) Send(ctx context.Context, req *message.Request) (*message.Reply, error) {
	o.mu.Lock()
	status, header, takes := o.status, append(message.Header{}, o.header...), o.takes
	o.mu.Unlock()
	body := fmt.Sprint("call ", o.calls.Add(1), req.Header.Get("Lang"))
	o.last.Store(req)
	select {
	case <-time.After(takes):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if status == 0 {
		return nil, errors.New("down")
	}
	reply := message.NewReply(status, header, []byte(body))
	if o.chunked != nil {
		reply.Body, reply.Length = io.NopCloser(o.chunked(reply.Body)), message.Unknown
	}
	return reply, nil
}

var page = Key{Host: "a", Target: "/page"}

func (o *origin) open(ctx context.Context, header string) (*message.Reply, error) {
	h := headerOf(header)
	return o.cache.Send(ctx, &Request{Request: &message.Request{Method: http.MethodGet, Header: h}, Route: o.route, Key: page, Personal: h.Has("Cookie")})
}

// get returns the status and the body, or "error".
func (o *origin) get(header string) string {
	reply, err := o.open(o.t.Context(), header)
	if err != nil {
		return "error"
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return "error"
	}
	return strings.TrimSpace(fmt.Sprint(reply.Status, " ", string(body)))
}

func (o *origin) expect(header, want string) {
	o.t.Helper()
	if got := o.get(header); got != want {
		o.t.Errorf("with %q: %.60q, want %.60q", header, got, want)
	}
}

// crowd makes 50 requests at once, and returns how many different replies they had, and when.
func (o *origin) crowd(header string) (different int, took time.Duration) {
	start, replies := time.Now(), make(chan string)
	for range 50 {
		go func() { replies <- o.get(header) }()
	}
	seen := make(map[string]bool)
	for range 50 {
		seen[<-replies] = true
	}
	return len(seen), time.Since(start)
}

func TestWhatIsShared(t *testing.T) {
	for _, tt := range []struct {
		request        string
		status         int
		reply          string
		shared, stored bool
	}{
		{"", 200, "", true, true},
		{"Cache-Control: no-cache, max-age=0", 404, "", true, true},
		{"", 302, "Cache-Control: max-age=9", true, true},
		{"Cookie: a", 200, "Cache-Control: PUBLIC", true, true},
		{"", 503, "", true, false},
		{"", 302, "", false, false},
		{"Cookie: a", 200, "Cache-Control: max-age=9", false, false},
		{"Cookie: a", 200, "Cache-Control: s-maxage=9", false, false},
		{"Cookie: a", 503, "", false, false},
		{"Cache-Control: no-store", 200, "", false, false},
		{"", 200, "Cache-Control: public|Set-Cookie: a=1", false, false},
		{"", 200, "Cache-Control: public|Cache-Control: private", false, false},
		{"", 200, `Cache-Control: a="open, private`, false, false},
		{"", 200, "Cache-Control: no-store, max-age=9", false, false},
		{"", 200, `Cache-Control: no-cache|Etag: "1"`, false, false},
		{"", 200, "Cache-Control: max-age=9|Age: 9", false, false},
		{"", 200, "Cache-Control: max-age=9|Age: 9, 1", false, false},
		{"", 200, "Cache-Control: max-age=9|Age: 1|Age: 9", true, true},
		{"", 200, "Cache-Control: max-age=9|Age: -1", true, true},
		{"", 200, "Expires: 0", false, false},
		{"", 200, "Vary: Lang, *", false, false},
		{"", 200, "Content-Type: text/event-stream", false, false},
	} {
		for name, chunked := range map[string]func(io.Reader) io.Reader{"sized": nil, "chunked": iotest.OneByteReader} {
			inBubble(t, fmt.Sprint(name, tt), func(o *origin) {
				o.says(tt.status, tt.reply)
				o.chunked = chunked
				different, took := o.crowd(tt.request)
				if want := map[bool]int{true: 1, false: 50}[tt.shared]; different != want || int(o.calls.Load()) != want || took > 2*callTime {
					o.t.Errorf("%d calls and %d replies, want %d, in %v", o.calls.Load(), different, want, took)
				}
				if _, took := o.crowd(tt.request); (took == 0) != tt.stored || took > callTime {
					o.t.Errorf("the next crowd took %v", took)
				}
			})
		}
	}
}

func TestAStormMakesOneCallAPeriod(t *testing.T) {
	for _, status := range []int{200, 500, 0} {
		inBubble(t, fmt.Sprint(status), func(o *origin) {
			o.get("")
			o.says(status, "Date: "+time.Now().Add(-time.Hour).Format(http.TimeFormat))
			var clients sync.WaitGroup
			for range 2000 {
				time.Sleep(5 * time.Millisecond)
				clients.Go(func() {
					if got := o.get(""); !strings.HasPrefix(got, "200") {
						o.t.Error(got)
					}
				})
			}
			if clients.Wait(); o.calls.Load() != 10 {
				o.t.Errorf("%d calls in 10 s", o.calls.Load())
			}
		})
	}
}

func TestStaleReplies(t *testing.T) {
	for control, want := range map[string]string{
		"max-age=1": "200 call 1", "max-age=1, stale-if-error=5": "error", "max-age=1, must-revalidate": "error",
		"max-age=1, proxy-revalidate": "error", "s-maxage=1": "error", "no-cache": "error",
	} {
		inBubble(t, control, func(o *origin) {
			o.says(200, `Etag: "1"|Cache-Control: `+control)
			o.get("")
			o.says(0, "")
			time.Sleep(10 * time.Second)
			o.expect("", want)
			o.expect("Cookie: a", "error")
			time.Sleep(o.route.Stale)
			o.expect("", "error")
		})
	}
	inBubble(t, "a back end that hangs", func(o *origin) {
		o.get("")
		time.Sleep(time.Second)
		o.takes = 5 * time.Second
		for _, want := range []time.Duration{patience, 0} {
			if different, took := o.crowd(""); different != 1 || took != want {
				o.t.Errorf("%d replies in %v", different, took)
			}
		}
		time.Sleep(o.takes - patience + time.Millisecond)
		o.expect("", "200 call 2")
	})
	inBubble(t, "stale-while-revalidate", func(o *origin) {
		o.says(200, "Cache-Control: max-age=5, stale-while-revalidate=5")
		o.get("")
		time.Sleep(6 * time.Second)
		o.expect("", "200 call 1")
		time.Sleep(2 * callTime)
		o.expect("", "200 call 2")
	})
	inBubble(t, "a page that has turned private", func(o *origin) {
		o.get("")
		time.Sleep(time.Second)
		o.says(200, "Cache-Control: private")
		o.get("")
		o.says(0, "")
		o.expect("", "error")
	})
}

func TestVariants(t *testing.T) {
	inBubble(t, "", func(o *origin) {
		o.says(200, "Vary: lang|Cache-Control: max-age=60")
		var clients sync.WaitGroup
		for i := range 30 {
			clients.Go(func() {
				if lang := []string{"et", "lv", "lt"}[i%3]; !strings.HasSuffix(o.get("Lang: "+lang), lang) {
					o.t.Error("another language was served for", lang)
				}
			})
		}
		clients.Wait()
		o.expect("", "200 call 4")
		o.expect("Lang: ", "200 call 5")
		o.cache.Invalidate(Key{Host: "A", Target: "/other"}, message.NewReply(http.StatusCreated, headerOf("Location: page"), nil))
		o.expect("Lang: et", "200 call 6et")
		o.expect("Lang: lv", "200 call 7lv")
	})
}

func TestAKeysVariantsShareNoCall(t *testing.T) {
	inBubble(t, "", func(o *origin) {
		var clients sync.WaitGroup
		for i := range 30 {
			clients.Go(func() {
				time.Sleep(time.Duration(i) * callTime / 10) // some find a call under way, and some its reply
				key := page
				key.Variant = []string{"et", "lv", "lt"}[i%3]
				req := &message.Request{Method: http.MethodGet, Header: headerOf("Lang: " + key.Variant)}
				reply, _ := o.cache.Send(o.t.Context(), &Request{Request: req, Route: o.route, Key: key})
				defer reply.Body.Close()
				if body, _ := io.ReadAll(reply.Body); !strings.HasSuffix(string(body), key.Variant) {
					o.t.Errorf("%s got %q", key.Variant, body)
				}
			})
		}
		if clients.Wait(); o.calls.Load() != 3 {
			o.t.Errorf("%d calls", o.calls.Load())
		}
	})
}

func TestA304ConfirmsOnlyItsOwnTag(t *testing.T) {
	for tag, want := range map[string]string{`"1"`: "200 call 1", `W/"1"`: "200 call 1", `"2"`: "200 call 3"} {
		inBubble(t, tag, func(o *origin) {
			o.says(200, `Etag: "1"`)
			o.get("")
			time.Sleep(time.Second)
			o.says(304, "Etag: "+tag)
			time.AfterFunc(callTime/2, func() { o.says(200, "Etag: "+tag) })
			o.expect("", want)
			if asksAgain := !o.last.Load().Header.Has("If-None-Match"); asksAgain != (tag == `"2"`) {
				o.t.Errorf("the last call had %v", o.last.Load().Header)
			}
		})
	}
}

func TestConditionsAndRanges(t *testing.T) {
	inBubble(t, "", func(o *origin) {
		o.says(200, `Etag: "1"`)
		o.expect(`If-None-Match: "0", W/"1"`, "304")
		if o.last.Load().Header.Has("If-None-Match") {
			o.t.Error("the client's condition was passed on, so nothing could be stored")
		}
		for header, want := range map[string]string{
			`If-None-Match: "2"`: "200 call 1", "If-Modified-Since: " + time.Now().Format(http.TimeFormat): "304",
			"Range: bytes=1-2": "206 al", "Range: bytes=-1": "206 1", "Range: bytes=2-99": "206 ll 1", "Range: bytes=0-0,2-2": "200 call 1",
			`Range: bytes=5-|If-Range: "1"`: "206 1", `Range: bytes=5-|If-Range: "2"`: "200 call 1",
		} {
			o.expect(header, want)
		}
		time.Sleep(time.Second)
		o.says(304, "Cache-Control: max-age=60")
		o.expect("", "200 call 1")
		time.Sleep(30 * time.Second)
		if o.expect("", "200 call 1"); o.calls.Load() != 2 || o.last.Load().Header.Get("If-None-Match") != `"1"` {
			o.t.Errorf("%d calls, the last with %v", o.calls.Load(), o.last.Load().Header)
		}

		time.Sleep(time.Minute)
		o.says(304, "Set-Cookie: mine")
		o.expect("", "200 call 1")
		o.says(200, "")
		o.expect("", "200 call 4")
	})
}

func TestFlights(t *testing.T) {
	inBubble(t, "the leader leaves", func(o *origin) {
		ctx, cancel := context.WithTimeout(o.t.Context(), callTime/2)
		defer cancel()
		go func() { _, _ = o.open(ctx, "") }()
		synctest.Wait()
		o.expect("", "200 call 1")
	})
	inBubble(t, "a write overtakes a read", func(o *origin) {
		o.takes = time.Second / 2
		go o.get("")
		synctest.Wait()
		o.cache.Invalidate(page, message.NewReply(http.StatusOK, nil, nil))
		o.mu.Lock()
		o.takes = callTime
		o.mu.Unlock()
		o.expect("", "200 call 2")
		time.Sleep(time.Second / 2)
		o.expect("", "200 call 2")
	})
	inBubble(t, "those signed in wait little", func(o *origin) {
		o.takes = time.Minute
		if different, took := o.crowd("Cookie: a"); different != 50 || took != o.takes+personalPatience {
			o.t.Errorf("%d replies in %v", different, took)
		}
	})
	inBubble(t, "a body is cut off", func(o *origin) {
		o.chunked = func(body io.Reader) io.Reader { return io.MultiReader(body, iotest.ErrReader(io.ErrUnexpectedEOF)) }
		if different, _ := o.crowd(""); different != 1 || o.get("") != "error" || o.calls.Load() != 2 {
			o.t.Errorf("%d replies from %d calls", different, o.calls.Load())
		}
	})
	inBubble(t, "a body is too large", func(o *origin) {
		padding := strings.Repeat("x", 2*maxBodySize)
		o.chunked = func(body io.Reader) io.Reader { return io.MultiReader(body, strings.NewReader(padding)) }
		o.expect("", "200 call 1"+padding)
		o.expect("", "200 call 2"+padding)
	})
	inBubble(t, "a body has no end", func(o *origin) {
		rest, end := io.Pipe()
		defer end.Close()
		o.chunked = func(body io.Reader) io.Reader { return io.MultiReader(body, rest) }
		for i, want := range []time.Duration{callTime, patience + callTime, callTime} {
			start, first := time.Now(), make([]byte, 6)
			reply, _ := o.open(o.t.Context(), "")
			if _, _ = io.ReadFull(reply.Body, first); string(first) != fmt.Sprint("call ", i+1) || time.Since(start) != want {
				o.t.Errorf("%q came after %v", first, time.Since(start))
			}
			defer reply.Body.Close()
		}
	})
}

func FuzzFields(f *testing.F) {
	f.Add(`max-age="5", a="b, \" c", s-maxage=99999999999999999999`, "bytes=1-3")
	f.Fuzz(func(t *testing.T, field, span string) {
		if c := parseControl(field); c.maxAge < unstated || c.maxAge > longest || !parseControl(field+", private").private {
			t.Errorf("%+v, or a private after it is hidden", c)
		}
		r := &Request{Request: &message.Request{Method: http.MethodGet, Header: message.Header{{Name: "Range", Value: span}}}}
		if from, to, ok := rangeOf(r, &entry{body: make([]byte, 5)}); ok && (from < 0 || to > 5) {
			t.Errorf("%d to %d", from, to)
		}
	})
}
