package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// stores has a replica behind pgbouncer as ours, and the embedded store as its peer.
func (b *bench) stores() error {
	if err := measure.PinSelf(measure.LoadCPU); err != nil { // and so PostgreSQL and pgbouncer too
		return err
	}
	cluster, err := testenv.NewCluster("shared_buffers=256MB")
	if err != nil {
		return err
	}
	defer cluster.Remove()
	bouncer, err := cluster.NewBouncer()
	if err != nil {
		return err
	}
	defer bouncer.Remove()

	b.source, b.sellers = nil, *stored
	embedded := fmt.Sprintf("postgres: {url: %q}\n", bouncer.URL) + b.settings()
	shared := embedded + "  store: postgres\n"
	if err := b.fillAndMove(embedded); err != nil {
		return err
	}
	defer b.stopServers()
	if b.peer, err = b.Serve(measure.ServerCPU, "embedded", embedded); err != nil {
		return err
	}
	if b.ours, err = b.Serve(measure.ServerCPU, "replica", shared); err != nil {
		return err
	}
	return inTurn(b.warm,
		func() error { return b.cachedReveals(50, 2_500) },
		func() error { return b.cachedReveals(1, 15_000) },
		b.auditIntake, b.writeProfile,
		func() error { return b.leasing(shared) })
}

// fillAndMove stores what the source of the other part would say.
func (b *bench) fillAndMove(settings string) error {
	config, err := b.Configure("embedded", settings)
	if err != nil {
		return err
	}
	run := func(args ...string) error {
		if out, err := exec.Command(b.Binary, append(append([]string{"phones"}, args...), "--config", config)...).CombinedOutput(); err != nil {
			return fmt.Errorf("phones %s: %w: %.500s", args[0], err, out)
		}
		return nil
	}
	lines, leases := []byte("user,phone\n"), []byte("kind,number,user,item,until\n")
	for user := 1; user <= b.sellers; user++ {
		if lines = fmt.Appendf(lines, "%d,%s\n", user, numberIn(202, user)); user%trackedOneIn == 0 {
			leases = fmt.Appendf(leases, "tracking,%s,%d,,\n", numberIn(312, user), user)
		}
	}
	for item := 1; item <= anonymousItems; item++ {
		leases = fmt.Appendf(leases, "anonymous,%s,1,%d,2999-01-01\n", numberIn(415, item), item)
	}
	for _, table := range [][]byte{lines, leases} {
		file := filepath.Join(b.Dir, "import.csv")
		if err := errors.Join(os.WriteFile(file, table, 0o600), run("import", file)); err != nil {
			return err
		}
	}

	began := time.Now()
	if err := run("move"); err != nil {
		return err
	}
	b.Note(fmt.Sprintf("Moving %d sellers and their leases to PostgreSQL", b.sellers), measure.Series{time.Since(began).Seconds()}, " s", "")
	return nil
}

const unsentMetric = "evenkeel_phones_audit_unsent_records"

// awaitAudit returns once a server has sent all of its trail, if it sends any.
func awaitAudit(s *measure.Server) error {
	for {
		time.Sleep(400 * time.Millisecond) // asking costs the server more than waiting does
		if metrics, err := s.Metrics(); err != nil || metrics[unsentMetric] == 0 {
			return err
		}
	}
}

// cachedReveals sends both the same rate, since PostgreSQL shares the generator's CPU.
func (b *bench) cachedReveals(batch, rate int) error {
	if err := awaitAudit(b.ours); err != nil {
		return err
	}
	medians := map[*measure.Server]measure.Series{}
	side := func(s *measure.Server) func() (float64, error) {
		return func() (float64, error) {
			var requests float64
			cpu, err := s.CPU(func() error {
				result, err := b.send(s, batch, "--rate", strconv.Itoa(rate), "--duration", "3s")
				if err != nil {
					return err
				}
				requests, medians[s] = float64(result.OK), append(medians[s], result.Latency.P50)
				return awaitAudit(s)
			})
			return cpu * 1e6 / requests, err
		}
	}
	micros, err := measure.Interleave(b.Rounds, side(b.ours), side(b.peer))
	if err != nil {
		return err
	}
	b.AtMost(fmt.Sprintf("Server CPU a cached batch of %d: PostgreSQL against embedded", batch), micros[0].Over(micros[1]), "x", 1.1, measure.Against(micros[0], micros[1], " µs"))
	b.Note(fmt.Sprintf("Median latency of those, at %d a second", rate), medians[b.ours].Over(medians[b.peer]), "x", measure.Against(medians[b.ours], medians[b.peer], " ms"))
	return b.expectAllShown()
}

// expectAllShown guards against a replica that is quick because it is behind, and shows nothing.
func (b *bench) expectAllShown() error {
	metrics, err := b.ours.Metrics()
	if n := metrics[`evenkeel_phones_reveals_total{outcome="unavailable"}`]; n > 0 {
		return fmt.Errorf("%v items were unavailable", n)
	}
	return err
}

// auditIntake sends more than PostgreSQL keeps up with, and times it until it has all.
func (b *bench) auditIntake() error {
	const batch = 50
	began := time.Now()
	result, err := b.send(b.ours, batch, "--clients", "64", "--duration", "2s")
	if err == nil {
		err = awaitAudit(b.ours)
	}
	if err != nil {
		return err
	}
	b.Note("Audit entries that PostgreSQL takes a second, on the generator's CPU", measure.Series{float64(result.OK) * batch / time.Since(began).Seconds()}, "", "")
	return b.expectAllShown()
}

// leasing times a write that waits for another replica, which is how long it takes to reach its cache.
func (b *bench) leasing(settings string) error {
	other, err := b.Serve(measure.ServerCPU, "other", settings)
	if err != nil {
		return err
	}
	defer other.Stop()
	for _, pace := range []struct {
		name  string
		pause time.Duration
		times int
	}{{"one after another", 0, 100}, {"after a quiet second", 1130 * time.Millisecond, b.Rounds}} {
		var millis measure.Series
		for range pace.times {
			time.Sleep(pace.pause)
			began := time.Now()
			if _, err := call(http.MethodPut, fmt.Sprintf("%s/v1/phones/users/%d/tracking", b.ours.Services, trackedOneIn), []byte("{}")); err != nil {
				return err
			}
			millis = append(millis, time.Since(began).Seconds()*1000)
		}
		b.Note("A lease with two replicas, "+pace.name, millis, " ms", "")
	}
	return nil
}
