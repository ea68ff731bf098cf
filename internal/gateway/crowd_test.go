package gateway

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
	"github.com/evenkeel-go/evenkeel/shed"
)

func bodyFor(path string, size int) string { return strings.Repeat(path+"\n", size) }

// moody answers with a body that names the path, in one of the ways that can leave
// a connection in a state unfit for the next request.
func moody(w http.ResponseWriter, r *http.Request) {
	var mood, size int
	_, _ = fmt.Sscanf(r.URL.RawQuery, "%d&%d", &mood, &size)
	body := bodyFor(r.URL.Path, size)
	if mood != 0 { // which answers before the upload has ended
		_, _ = io.Copy(io.Discard, r.Body)
	}
	if mood%2 == 0 {
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
	}
	flush(w, body[:len(body)/2])
	switch mood {
	case 1, 2:
		panic(http.ErrAbortHandler)
	case 3, 4:
		time.Sleep(time.Millisecond)
	}
	_, _ = io.WriteString(w, body[len(body)/2:])
}

func TestNoReplyReachesAnotherClient(t *testing.T) {
	backend := serve(t, moody)
	g := start(t, "routes: [{path: /0/, to: [%[1]q]}, {path: /1/, to: [%[1]q], cache: 5ms}, {path: /2/, to: [%[2]q]}]", backend, h2c(backend))
	var clients sync.WaitGroup
	var whole atomic.Int32
	for seed := range 8 {
		clients.Go(func() {
			random, client := rand.New(rand.NewPCG(1, uint64(seed))), clientOf(t, 1+seed%2)
			for range 100 {
				path, size := fmt.Sprintf("/%d/%d", random.IntN(3), random.IntN(4)), []int{1, 9000}[random.IntN(2)]
				patience := []time.Duration{time.Minute, time.Minute, time.Duration(random.IntN(3000)) * time.Microsecond}[random.IntN(3)]
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				req := must(http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s%s?%d&%d", g.url, path, random.IntN(8), size), nil))
				if random.IntN(3) == 0 {
					req.Method, req.Body = http.MethodPost, io.NopCloser(strings.NewReader(bodyFor("GET /9/9 HTTP/1.1\nHost: a\n", size)))
				}
				if resp, err := client.Do(req); err == nil {
					if got, err := io.ReadAll(resp.Body); err == nil && resp.StatusCode < http.StatusInternalServerError {
						if whole.Add(1); string(got) != bodyFor(path, size) {
							t.Errorf("%s %s got %d bytes that start %.80q", req.Method, req.URL, len(got), got)
						}
					}
					resp.Body.Close()
				}
				cancel()
			}
		})
	}
	if clients.Wait(); whole.Load() < 200 {
		t.Errorf("only %d replies of 800 were whole", whole.Load())
	}
	testenv.Eventually(t, "every slot to be given back", func() bool {
		backends := g.current.Load().fleet.Statuses()
		return backends[0].Shed.InFlight+backends[1].Shed.InFlight == 0
	})
}

type turnTaker chan shed.Request

func (turns turnTaker) Send(_ context.Context, req *message.Request) (*message.Reply, error) {
	turns <- req.Turn
	return message.NewReply(http.StatusAccepted, nil, nil), nil
}

func TestShedIsToldThePriorityAndTheClient(t *testing.T) {
	g := start(t, "jwt: {secret: %q}\nroutes: [{path: /, to: [%q], priority: high, auth: jwt, guests: true, cache: 0s}]", jwtSecret, serve(t, echo))
	turns := make(turnTaker, 1)
	g.current.Load().routes[0].cached.Next = turns
	for header, client := range map[string]string{"A: guest": "127.0.0.1", bearer("sub", "ann"): "subject ann"} {
		g.get("/", header).Expect(t, http.StatusAccepted)
		if got := <-turns; got != (shed.Request{Priority: shed.High, Client: client}) {
			t.Errorf("%+v, want %s", got, client)
		}
	}
}
