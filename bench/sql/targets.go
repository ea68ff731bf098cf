package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

const connections = 64

// A side is one server's cost in a turn, in µs a request.
type side struct {
	server   *measure.Server
	own, sql measure.Series
}

// turn sends a part of the tape from the other CPU.
func (b *bench) turn(s *side, paths []string) error {
	var own float64
	sql, err := b.cluster.cpu(func() (err error) {
		own, err = s.server.CPU(func() error {
			_, err := b.large.Play(s.server.Services, paths, connections)
			return err
		})
		return err
	})
	s.own, s.sql = append(s.own, own*1e6/float64(len(paths))), append(s.sql, sql*1e6/float64(len(paths)))
	return err
}

func (s *side) total() (sums measure.Series) {
	for i := range s.own {
		sums = append(sums, s.own[i]+s.sql[i])
	}
	return sums
}

// warm starts a baseline on the CPU that PostgreSQL has, and has it prepare its statements
// and map the index on each connection.
func (b *bench) warm(q query, size, requests int) (*side, error) {
	server, err := b.startBaseline(measure.ServerCPU, q, size)
	if err != nil {
		return nil, err
	}
	if err := b.turn(&side{server: server}, b.large.Tape[len(b.large.Tape)-requests:]); err != nil {
		server.Stop()
		return nil, err
	}
	return &side{server: server}, nil
}

// tune shows that the baseline's query and pool are the best of those tried.
func (b *bench) tune(context.Context) error {
	const requests = 2000
	if err := b.cluster.pin(measure.ServerCPU); err != nil {
		return err
	}
	var names []string
	var sides []*side
	try := func(q query, size int) error {
		s, err := b.warm(q, size, 2*requests)
		if err == nil {
			names, sides = append(names, fmt.Sprintf("The baseline with %s, and a pool of %d", q.name, size)), append(sides, s)
		}
		return err
	}
	var err error
	for _, q := range queries {
		err = errors.Join(err, try(q, *poolSize))
	}
	for _, size := range slices.DeleteFunc([]int{1, 2, 4, 16}, func(size int) bool { return size == *poolSize }) {
		err = errors.Join(err, try(best, size))
	}
	for round := range b.Rounds {
		for i, s := range sides {
			if first := (round*len(sides) + i) * requests % (len(b.large.Tape) - requests); err == nil {
				err = b.turn(s, b.large.Tape[first:first+requests])
			}
		}
	}
	for i, s := range sides {
		if s.server.Stop(); err == nil {
			b.Note(names[i], s.total(), " µs", fmt.Sprintf("%.0f µs of it in PostgreSQL", s.sql.Median()))
		}
	}
	return err
}

// cpu takes the sides through the tape once, in short turns. The slower query gets a tenth of it.
func (b *bench) cpu(context.Context) error {
	const turns = 3
	if err := b.cluster.pin(measure.ServerCPU); err != nil {
		return err
	}
	server, err := b.startReplica(measure.ServerCPU)
	if err != nil {
		return err
	}
	defer server.Stop()
	peer, err := b.warm(best, *poolSize, len(b.large.Tape)/5)
	if err != nil {
		return err
	}
	defer peer.server.Stop()
	plain, err := b.warm(usual, *poolSize, len(b.large.Tape)/25)
	if err != nil {
		return err
	}
	defer plain.server.Stop()

	ours, engine, n := &side{server: server}, measure.Series{}, len(b.large.Tape)/(b.Rounds*turns)
	for first := 0; first+n <= len(b.large.Tape); first += n {
		engine = append(engine, b.engineMicros(b.requests[first:first+n]))
		part := b.large.Tape[first : first+n]
		if err := errors.Join(b.turn(plain, part[:n/10]), b.turn(peer, part), b.turn(ours, part)); err != nil {
			return err
		}
	}
	engine, query := engine.Means(turns), peer.sql.Means(turns)
	b.AtLeast("CPU a quote: PostgreSQL running the query, against the engine", query.Over(engine), "x", 50, measure.Against(query, engine, " µs"))
	query = plain.sql.Means(turns)
	b.Note("The same, with "+usual.name, query.Over(engine), "x", measure.Against(query, engine, " µs"))
	whole, our := peer.total().Means(turns), ours.total().Means(turns)
	b.AtLeast("CPU a request: the whole baseline, against a replica", whole.Over(our), "x", 15, measure.Against(whole, our, " µs"))
	wholePlain := plain.total().Means(turns)
	b.Note("The same, with "+usual.name, wholePlain.Over(our), "x", measure.Against(wholePlain, our, " µs"))
	b.Chart(measure.Chart{File: "sql", Title: "CPU a quote, end to end", Unit: " µs", Sides: []measure.Side{
		{Name: "Evenkeel", Series: our, Ours: true}, {Name: "SQL, widening circles", Series: whole}, {Name: "SQL, DISTINCT ON", Series: wholePlain},
	}})
	return nil
}

// engineMicros is the CPU time to find, price and order a request's points.
func (b *bench) engineMicros(requests []request) float64 {
	shipments := make([]tariff.Shipment, len(requests))
	for i, r := range requests {
		shipments[i] = tariff.Shipment{From: r.from, Parcel: r.parcel(), Radius: radiusKM * 1000, At: tariff.Instant(time.Now().Unix())}
	}
	var result tariff.Result
	runtime.GC() // now, and not in the turn
	before := cpuClock(os.Getpid())
	for i := range requests {
		b.book.Quote(&shipments[i], &tariff.View{Box: requests[i].box}, 1000, &result)
	}
	return (cpuClock(os.Getpid()) - before) * 1e6 / float64(len(requests))
}

// tables shows that the baseline is not kept waiting for a disk, or for the heap.
func (b *bench) tables(ctx context.Context) error {
	var rows, index, buffers, visible float64
	err := b.conn.QueryRow(ctx, `
		select reltuples / 1e6, pg_indexes_size(oid) / 1e9, pg_size_bytes(current_setting('shared_buffers')) / 1e9, 100.0 * relallvisible / relpages
		from pg_class where oid = 'receive'::regclass`).Scan(&rows, &index, &buffers, &visible)
	if err != nil {
		return err
	}
	if index > buffers || visible < 99.9 {
		return fmt.Errorf("the index of receive has %.1f GB, shared_buffers %.1f GB, and %.1f%% of the table is vacuumed; the baseline would not be at its best", index, buffers, visible)
	}
	b.Note("Rows in the baseline's `receive`", measure.Series{rows}, " million", fmt.Sprintf("its index of %.1f GB is in `shared_buffers`", index))
	return nil
}

func (b *bench) memory(ctx context.Context) error {
	var all, read float64
	if err := b.conn.QueryRow(ctx, `
		select (pg_total_relation_size('send') + pg_total_relation_size('receive')) / 1e6,
			(pg_total_relation_size('send') + pg_indexes_size('receive')) / 1e6`).Scan(&all, &read); err != nil {
		return err
	}
	s, err := b.startReplica("0,1")
	if err != nil {
		return err
	}
	defer s.Stop()
	peak, err := s.PeakMB(func() error {
		_, err := b.large.Play(s.Services, slices.Repeat(b.large.Tape, 2), 256)
		return err
	})
	ours := measure.Series{peak}
	b.AtLeast("Memory: the baseline's tables and indexes, against a replica under load", measure.Series{all}.Over(ours), "x", 100, measure.Against(measure.Series{all}, ours, " MB"))
	b.Note("The same, without the heap of `receive`, which the query never reads", measure.Series{read}.Over(ours), "x", measure.Against(measure.Series{read}, ours, " MB"))
	return err
}
