package demo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/twilio"
)

// bustle stands in for other buyers, so that the console has something to show. They
// send no events and reveal no numbers: those are all the visitor's own.
func bustle(ctx context.Context, goods catalogue, s settings) {
	const meanGap, calls = 60 * time.Millisecond, 40
	client := &http.Client{Transport: new(http.Transport)}
	defer client.CloseIdleConnections()
	gateway := "http://" + s.Gateway

	stockPools(ctx, client, gateway, s.Token)
	for call := range calls {
		reportCall(ctx, client, gateway, s.ExchangeToken, call)
	}
	for turn := 0; ; turn++ {
		if turn%1000 == 0 { // the overview keeps a history only while it is being read
			send(ctx, client, http.MethodGet, "http://"+s.Admin+"/console/api/overview", nil, nil)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(rand.N(2 * meanGap)):
		}
		l, box := goods.listing(1+rand.IntN(12)), goods.towns[rand.IntN(3)].Box
		bbox := fmt.Sprintf("%.4f,%.4f,%.4f,%.4f", box.West, box.South, box.East, box.North)
		if rand.IntN(4) == 0 {
			query := `{"query":"{ listings(limit: 24) { title delivery(bbox: [` + bbox + `]) { priceMinor } } }"}`
			send(ctx, client, http.MethodPost, gateway+"/graphql", http.Header{"Content-Type": {"application/json"}}, strings.NewReader(query))
		} else {
			send(ctx, client, http.MethodGet, fmt.Sprintf("%s/v1/delivery/quotes?from_lat=%.4f&from_lon=%.4f&weight_kg=%v&bbox=%s", gateway, l.Lat, l.Lon, l.WeightKG, bbox), nil, nil)
		}
	}
}

// stockPools adds the numbers that no seller has leased.
func stockPools(ctx context.Context, client *http.Client, gateway, token string) {
	for pool, area := range map[string]int{"tracking": 312, "anonymous": 415} {
		var spares []string
		for n := sellers + 1; n < 100; n++ {
			spares = append(spares, fmt.Sprintf(`"+1%d55501%02d"`, area, n))
		}
		body := strings.NewReader(`{"numbers":[` + strings.Join(spares, ",") + "]}")
		send(ctx, client, http.MethodPost, gateway+"/v1/phones/pools/"+pool, http.Header{"Authorization": {"Bearer " + token}}, body)
	}
}

// reportCall tells of a call to a tracking number, as a telephone exchange would.
func reportCall(ctx context.Context, client *http.Client, gateway, token string, call int) {
	target := gateway + "/v1/phones/twilio/dialled"
	form := url.Values{
		"CallSid": {fmt.Sprint("demo-", call)}, "From": {fmt.Sprintf("+1646555%04d", 100+call)}, "To": {fmt.Sprintf("+1312555%04d", 101+call%7*3)},
		"DialCallStatus": {"completed"}, "DialCallDuration": {strconv.Itoa(20 + call*37%240)},
	}
	if call%4 == 3 {
		form.Set("DialCallStatus", "no-answer")
		form.Del("DialCallDuration")
	}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Twilio-Signature": {twilio.Sign(sha256.New, token, target, form)}}
	send(ctx, client, http.MethodPost, target, header, strings.NewReader(form.Encode()))
}
