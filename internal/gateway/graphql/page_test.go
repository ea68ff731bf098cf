package graphql

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// servePage returns a function that serves 50 listings, each with a seller, a rating and a delivery.
func servePage(t testing.TB) func() {
	const batch = `?ids={batch}", batch: {match: "id", key: `
	r := newRig(t, `type Query { listings: [Listing!] @http(route: "shop", path: "/listings") }
		type Listing {
			id: ID! title: String! price: Int! town: String!
			seller: Seller @http(route: "shop", path: "/sellers`+batch+`"{parent.sellerId}"})
			delivery: Delivery @http(route: "shop", path: "/deliveries`+batch+`"{parent.id}"})
		}
		type Seller { id: ID! name: String! rating: Rating @http(route: "shop", path: "/ratings`+batch+`"{parent.id}"}) }
		type Rating { stars: Float! reviews: Int! }
		type Delivery { provider: String! price: Int! days: Int! }`, nil)
	replies := map[string][]byte{}
	for path, row := range map[string]string{
		"/listings":   `{"id":"+","title":"A listing with the number +","price":+00,"town":"Tartu","sellerId":"9+","category":"home","created":"2027-03-01T10:00:00Z"},`,
		"/sellers":    `{"id":"9+","name":"Seller +","joined":"2020-01-01","verified":true},`,
		"/ratings":    `{"id":"9+","stars":4.5,"reviews":+},`,
		"/deliveries": `{"id":"+","provider":"kite","tariff":"locker","price":349,"days":2},`,
	} {
		replies[path] = []byte("[" + strings.TrimSuffix(repeat(50, row), ",") + "]")
	}
	r.client.Call = func(_ context.Context, c Call) (*message.Reply, *access.Problem) {
		path, _, _ := strings.Cut(c.Target, "?")
		return message.NewReply(200, nil, replies[path]), nil
	}
	const body = `{"query":"{ listings { id title price town seller { id name rating { stars reviews } } delivery { provider price days } } }"}`
	if reply := r.post(body).Expect(t, 200, `"reviews":50`); strings.Contains(reply.Body, "null") {
		t.Fatal(reply.Body)
	}
	req := &message.Request{Method: "POST", Body: []byte(body), Header: message.Header{{Name: "Content-Type", Value: plainType}}}
	return func() {
		reply := r.Serve(context.Background(), req, &r.client)
		_, _ = io.Copy(io.Discard, reply.Body)
		reply.Body.Close()
	}
}

func TestAPageAllocatesForItsCallsAndNotItsFields(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector empties pools")
	}
	if n := testing.AllocsPerRun(50, servePage(t)); n > 200 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkPage(b *testing.B) {
	for serve := servePage(b); b.Loop(); {
		serve()
	}
}
