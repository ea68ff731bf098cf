//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A site is two replicas behind the gateway, set up as docs/postgres.md says, and all
// that they have promised their clients so far.
type site struct {
	cluster  *testenv.Cluster
	bouncer  *testenv.Bouncer
	broker   *testenv.Broker
	press    press
	gateway  *replica
	replicas [2]*replica
	direct   [2]string // the replicas' addresses, which outlive them

	published atomic.Int64 // attempts
	quotes    sync.Map     // each book's reply, by its name
	listings  listings
	holders   sync.Map // the listing that each number was leased for
	events    crowd
}

const (
	siteSettings = `tokens: [{name: shop, secret: %q, scopes: ["phones:reveal", "phones:manage"]}]
phones: {store: postgres, key_file: %q, region: US, anonymous_categories: [cars]}
collector: {sinks: [{kafka: {brokers: [%q], topic: events}}]}
drain: {delay: 1s}
`
	siteGateway = `gateway: {listen: "127.0.0.1:0", routes: [{path: /v1/, to: [%q, %q], health: {path: /readyz, interval: 100ms}}]}`
	poolSize    = 10_000
)

func newSite(t *testing.T) *site {
	s := &site{broker: testenv.Kafka(t), cluster: testenv.Postgres(t)}
	must(t, s.broker.CreateTopic("events", 3, nil))
	s.bouncer = s.cluster.Bouncer(t)
	s.press = newPress(t, s.bouncer.URL)
	key := t.TempDir() + "/key"
	s.press.run(t, "phones keygen "+key, 0)
	if _, err := s.publish(t); err != nil {
		t.Fatal(err)
	}

	for i := range s.replicas {
		r := &replica{t: t, dataDir: t.TempDir()}
		r.settings = fmt.Sprintf("data_dir: %q\n", r.dataDir) + s.press.settings +
			fmt.Sprintf(siteSettings, phonesSecret, key, s.broker.Addr) + testenv.LastingPorts(t)
		r.start()
		s.replicas[i], s.direct[i] = r, r.URL
	}
	s.gateway = &replica{t: t, settings: fmt.Sprintf(siteGateway, s.direct[0], s.direct[1])}
	s.gateway.start()

	for pool, prefix := range map[string]string{"tracking": "+1312555", "anonymous": "+1415555"} {
		numbers := make([]string, poolSize)
		for i := range numbers {
			numbers[i] = fmt.Sprintf(`"%s%04d"`, prefix, i)
		}
		testenv.Do(t, "POST", s.direct[0]+"/v1/phones/pools/"+pool, `{"numbers":[`+strings.Join(numbers, ",")+`]}`, phonesToken).Expect(t, 200)
	}
	open := new(listing)
	testenv.Do(t, "PUT", s.direct[0]+"/v1/phones/users/0", fmt.Sprintf(`{"phone":%q}`, open.real()), phonesToken).Expect(t, 200)
	s.listings.add(open)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// publish puts a book live whose prices no earlier one had. Its reply is noted first,
// from the files, since a publish that fails may yet have been committed.
func (s *site) publish(t *testing.T) (book string, _ error) {
	n := s.published.Add(1)
	rates := fmt.Sprintf("provider,tariff,zone,up_to_kg,price\nkite,locker,A,20,%d.25\nkite,standard,A,20,%[1]d.50\nkite,standard,B,20,%[1]d.75\n", n)
	testenv.WriteFile(t, s.press.dir+"/rates.csv", rates)
	reply, err := s.press.output(t, "delivery", "quote", s.press.dir, "--json",
		"--from=59.437,24.745", "--bbox=20,55,30,60", "--weight-kg=1.5", "--at=2030-01-01T00:00:00Z")
	if err != nil {
		return "", err
	}
	if locker := fmt.Sprintf(`"tariff":"locker","price_minor":%d45,`, n); !strings.Contains(reply, locker) {
		t.Errorf("the files' own quote lacks %s: %s", locker, reply)
	}
	s.quotes.Store(bookOf(reply), reply)
	_, err = s.press.output(t, "delivery", "publish", s.press.dir, "--force", "--config", s.press.configFile)
	return bookOf(reply), err
}

func bookOf(reply string) string {
	var named struct{ Book string }
	_ = json.Unmarshal([]byte(reply), &named) // no book has an empty name
	return named.Book
}

// output is run for any goroutine.
func (press) output(t *testing.T, args ...string) (string, error) {
	out, err := exec.CommandContext(t.Context(), testenv.Binary(t), args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

// awaitGateway waits until the gateway has taken a replica out, with 0, or in, with 1.
func (s *site) awaitGateway(i int, up float64) {
	s.gateway.awaitMetric(fmt.Sprintf("gateway_backend_up{backend=%q}", s.direct[i]), up)
}
