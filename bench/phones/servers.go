package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

const (
	revealPath = "/v1/phones/reveal"
	token      = "only-for-this-benchmark"
	// ttl outlasts the benchmark, so that both stay warm.
	ttl = 2 * time.Hour
)

// settings end inside the phones section.
func (b *bench) settings() string {
	return fmt.Sprintf(`tokens: [{name: shop, secret: %s, scopes: ["phones:reveal", "phones:manage"]}]
phones:
  key_file: phones.key
  region: US
  anonymous_categories: [cars]
  viewer_quota: 60000
  audit: {max_size: 1GiB}
  cache: {max_entries: %d, ttl: %v}
`, token, b.sellers+anonymousItems, ttl)
}

// The timeouts are for warming, which keeps the CPUs far too busy for the usual one.
const sourcesFormat = `  sources:
    tracking: {url: %[1]s/tracking, changes_url: %[1]s/changes, timeout: 1m}
    anonymous: {url: %[1]s/anonymous, timeout: 1m}
    real: {url: %[1]s/real, timeout: 1m}
`

func (b *bench) againstBaseline() (err error) {
	b.source, b.sellers = startSource(), *sellers
	defer b.source.Close()
	defer b.stopServers()
	if b.ours, err = b.Serve(measure.ServerCPU, "ours", b.settings()+fmt.Sprintf(sourcesFormat, b.source.URL)); err != nil {
		return err
	}
	if b.peer, err = measure.Start(measure.ServerCPU, measure.Role("baseline", b.source.URL, "-sellers", strconv.Itoa(b.sellers))...); err != nil {
		return err
	}
	return inTurn(b.stampede, b.warm, b.compare, b.writeProfile)
}

func (b *bench) stopServers() {
	for _, s := range []*measure.Server{b.ours, b.peer} {
		if s != nil {
			s.Stop()
		}
	}
	b.ours, b.peer = nil, nil
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}

func call(method, url string, body []byte) ([]byte, error) {
	req, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK || bytes.Contains(reply, []byte(`"error"`)) {
		return nil, fmt.Errorf("%s answered %d: %.300s", url, resp.StatusCode, reply)
	}
	return bytes.TrimSpace(reply), err
}

// listingsOf asks for the listings that have those numbers, and so do their sellers.
// A car's seller is one who is not tracked.
func listingsOf(category string, first, last int) []byte {
	request := revealRequest{Viewer: strconv.Itoa(first)}
	for id := first; id <= last; id++ {
		user := map[bool]int{true: 1, false: id}[category == "cars"]
		request.Items = append(request.Items, listing{strconv.Itoa(id), strconv.Itoa(user), category})
	}
	body, _ := json.Marshal(request) // strings cannot fail
	return body
}

// stampede has many buyers ask at once for a seller who is not cached.
func (b *bench) stampede() error {
	var buyers errgroup.Group
	for range 1000 {
		buyers.Go(func() error {
			_, err := call(http.MethodPost, b.ours.Services+revealPath, listingsOf("bikes", 1, 1))
			return err
		})
	}
	err := buyers.Wait()
	b.AtMost("Calls to the source for 1,000 simultaneous misses of one seller", measure.Series{float64(b.source.calls.Load())}, "", 1, "")
	return err
}

// warm asks both servers for every number, and checks that they say the same.
func (b *bench) warm() error {
	const batch = 500
	var group errgroup.Group
	group.SetLimit(8)
	for category, count := range map[string]int{"bikes": b.sellers, "cars": anonymousItems} {
		for first := 1; first <= count; first += batch {
			group.Go(func() error { return b.expectTheSame(listingsOf(category, first, min(first+batch-1, count))) })
		}
	}
	return group.Wait()
}

func (b *bench) expectTheSame(request []byte) error {
	ours, err := call(http.MethodPost, b.ours.Services+revealPath, request)
	if err != nil {
		return err
	}
	theirs, err := call(http.MethodPost, b.peer.Services+revealPath, request)
	if err == nil && !bytes.Equal(ours, theirs) {
		err = fmt.Errorf("the replies differ:\n%.300s\n%.300s", ours, theirs)
	}
	return err
}

// baselineCycles returns how many times the baseline has collected.
func (b *bench) baselineCycles() (int, error) {
	text, err := call(http.MethodGet, b.peer.Services+"/gc", nil)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(text))
}

// settleBaseline has it collect, so that a measurement starts with a cycle's whole allowance.
func (b *bench) settleBaseline() (cycles int, _ error) {
	if _, err := call(http.MethodPost, b.peer.Services+"/gc", nil); err != nil {
		return 0, err
	}
	return b.baselineCycles()
}
