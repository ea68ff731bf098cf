//go:build unix

package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// With -v, this prints what became of each kind of request during each fault.
func TestReplicasSurvive(t *testing.T) {
	s, needNoDatabase := newSite(t), []string{"quote", "event"}
	for _, fault := range []struct {
		name   string
		strike func(*traffic)
		spared []string // the kinds of request of which none may fail
	}{
		{"a restart of PostgreSQL", outage(surely(s.cluster.Stop), s.cluster.Start), needNoDatabase},
		{"a crash of PostgreSQL", outage(surely(s.cluster.Kill), s.cluster.Start), needNoDatabase},
		{"a restart of pgbouncer", outage(surely(s.bouncer.Kill), s.bouncer.Start), needNoDatabase},
		{"a frozen database", outage(s.cluster.Freeze, s.cluster.Thaw), needNoDatabase},
		{"a killed replica", killReplica, []string{"quote", "publish"}},
		{"a rolling restart", replaceReplicas, everyKind},
	} {
		if !t.Run(fault.name, func(t *testing.T) { s.survive(t, fault.strike, fault.spared) }) {
			return // the site may be in any state
		}
	}
	t.Run("not sabotage, which each check notices", s.sabotage)
}

func (s *site) survive(t *testing.T, strike func(*traffic), spared []string) {
	f := s.startTraffic(t)
	defer func() {
		t.Log(f)
		for promise, breach := range f.breaches() {
			t.Errorf("%s, but %s", promise, breach)
		}
	}()
	f.awaitServed(everyKind...)
	strike(f)
	f.awaitServed(everyKind...)
	f.stop()

	for _, kind := range spared {
		if served, failed := f.tally(kind); failed > 0 {
			t.Errorf("%s: %d of %d failed", kind, failed, served+failed)
		}
	}
	for _, r := range s.replicas {
		awaitQuote(t, f.book.Load().(string), r.Server)
	}
	f.checkListings()
	f.checkEvents()
}

// sabotage does what no release can survive, to show that the checks can fail.
func (s *site) sabotage(t *testing.T) {
	f := s.startTraffic(t)
	expectBroken := func(promise string) {
		testenv.Eventually(t, "a breach of: "+promise, func() bool { return f.breaches()[promise] != "" })
		t.Logf("%s, but %.100s", promise, f.breaches()[promise])
	}
	f.awaitServed(everyKind...)

	stray := newPress(t, s.bouncer.URL)
	testenv.Eventually(t, "a book that nobody meant to be quoted", func() bool {
		stray.run(t, "delivery publish BOOK --force", 0)
		time.Sleep(600 * time.Millisecond) // for a replica to ask, unless the next publish comes first
		return f.breaches()[rightPrice] != ""
	})
	expectBroken(rightPrice)

	testenv.SQL(t, s.cluster.URL, `update evenkeel.phones_numbers set seller = '', item = '', until = '-infinity'`)
	expectBroken(leasedOnce)

	r := s.replicas[0]
	f.killWithEvents(r)
	r.startAnew()
	f.stop()
	f.checkListings()
	expectBroken(noRealNumber)
	f.checkEvents()
	expectBroken(eventsKept)
}

func surely(do func()) func() error { return func() error { do(); return nil } }

// awaitOpenListing waits for part of a replica's answer for the listing that is not protected.
func (s *site) awaitOpenListing(t *testing.T, r *replica, part string) {
	t.Helper()
	testenv.Eventually(t, "a reveal with "+part, func() bool {
		return strings.Contains(testenv.Do(t, "POST", r.URL+revealPath, revealOf([]*listing{{}}), phonesToken).Body, part)
	})
}

// outage lasts until both replicas have stopped giving out a real number that they have
// cached, and a write has been refused.
func outage(begin, end func() error) func(*traffic) {
	return func(f *traffic) {
		for _, r := range f.replicas {
			f.awaitOpenListing(f.t, r, `"kind":"real"`)
		}
		must(f.t, begin())
		defer func() { must(f.t, end()) }()
		testenv.Eventually(f.t, "a write to fail", func() bool {
			_, sellers := f.tally("seller")
			_, leases := f.tally("lease")
			return sellers+leases > 0
		})
		for _, r := range f.replicas {
			f.awaitOpenListing(f.t, r, `"error":"unavailable"`)
		}
		f.awaitServed("quote", "event")
	}
}

// killWithEvents holds Kafka up first, so that the replica dies with events that only it has.
func (f *traffic) killWithEvents(r *replica) {
	must(f.t, f.broker.Freeze())
	defer func() { must(f.t, f.broker.Thaw()) }()
	testenv.Eventually(f.t, "events to wait in the spool", func() bool { return r.metric(kafkaLag) >= 50 })
	r.end(syscall.SIGKILL)
}

func killReplica(f *traffic) {
	f.awaitGateway(0, 1)
	f.awaitGateway(1, 1)
	f.killWithEvents(f.replicas[0])
	f.awaitGateway(0, 0)
	f.awaitServed(everyKind...)
	f.replicas[0].start()
	f.awaitGateway(0, 1)
}

// replaceReplicas takes the steps of docs/postgres.md.
func replaceReplicas(f *traffic) {
	for i, r := range f.replicas {
		f.awaitGateway(1-i, 1)
		r.end(syscall.SIGTERM)
		r.events(0, "drain", "--config", r.configFile())
		r.startAnew()
		testenv.Eventually(f.t, "the new replica to get traffic", func() bool { return r.metric(`events_total{source="events"}`) > 0 })
	}
}

// startAnew gives it an empty data_dir, as a new machine would have.
func (r *replica) startAnew() {
	old := r.dataDir
	r.dataDir = r.t.TempDir()
	r.settings = strings.Replace(r.settings, old, r.dataDir, 1)
	r.start()
}
