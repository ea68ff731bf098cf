package audit

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/journal"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// A Shared is the trail of all replicas, in PostgreSQL, to which it sends one
// replica's own. Its tables are made with the store's. It is safe for concurrent use.
//
// A record leaves the journal only after PostgreSQL has it, and so may be sent again.
// Its time, journal and number are its key there, and so it is stored only once.
type Shared struct {
	trail *Trail
	db    *postgres.Pool
	log   *slog.Logger
	sent  atomic.Uint64 // the number of the last record that was

	turn   chan struct{} // holds a token while the rest is in use
	reader *journal.Reader
	next   *shipment
}

// Share returns the shared trail for a replica's own, which it does not close.
func Share(trail *Trail, db *postgres.Pool, log *slog.Logger) *Shared {
	return &Shared{
		trail: trail, db: db, log: log, turn: make(chan struct{}, 1),
		reader: journal.NewReader(trail.fsys, trail.dir, journal.Range{}), next: new(shipment),
	}
}

// Unsent returns how many of this replica's records PostgreSQL is not known to have.
func (s *Shared) Unsent() uint64 {
	sent := s.sent.Load()
	stats := s.trail.Stats()
	return stats.Last - min(max(sent+1, stats.First, 1)-1, stats.Last)
}

// shipmentTime is ample for one shipment. Only a database that is stuck takes longer.
const shipmentTime = 30 * time.Second

// Send sends the records that are synced now, and returns how many PostgreSQL lacked.
func (s *Shared) Send(ctx context.Context) (added int, _ error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	for goal := s.trail.Stats().Synced; s.sent.Load() < goal; {
		if err := s.fill(); err != nil {
			return added, err
		}
		if len(s.next.records) > 0 {
			n, err := s.ship(ctx, s.next)
			if err != nil {
				// The failed call may be reading it still.
				s.next = new(shipment)
				s.reader.Reset(journal.Range{From: s.sent.Load() + 1})
				return added, err
			}
			added += n
		} else { // what is left was dropped, or is damaged
			s.next.last = max(s.next.last, goal)
		}
		s.sent.Store(s.next.last)
		s.trail.Release(s.next.last)
	}
	return added, nil
}

func (s *Shared) fill() error {
	s.next.reset()
	for record, err := range s.reader.Records() {
		switch damage, damaged := errors.AsType[*journal.DamageError](err); {
		case damaged:
			s.log.Error("audit records are damaged, and cannot be sent", "records", damage.Records, "error", err)
		case err != nil:
			s.reader.Reset(journal.Range{From: s.sent.Load() + 1})
			return err
		case !s.next.add(record):
			s.log.Error("an audit record cannot be read, and is not sent", "record", record.Seq)
		case s.next.isFull():
			return nil
		}
	}
	return nil
}

func (s *Shared) ship(ctx context.Context, all *shipment) (added int, err error) {
	ctx, cancel := context.WithTimeout(ctx, shipmentTime)
	defer cancel()
	const duplicateKey = "23505"
	if err := s.store(ctx, all); postgres.Code(err) != duplicateKey {
		return len(all.records), err
	}

	times, seqs := make([]time.Time, len(all.records)), make([]uint64, len(all.records))
	for i, r := range all.records {
		times[i], seqs[i] = time.UnixMicro(r.micros), r.seq
	}
	stored, err := postgres.Query(ctx, s.db, pgx.RowTo[uint64], `
		select seq from unnest($2::timestamptz[], $3::bigint[]) as sent (at, seq) join evenkeel.phones_audit using (at, seq)
		where journal = $1 order by seq`, [16]byte(s.trail.ID()), times, seqs)
	if err != nil {
		return 0, err
	}
	rest := all.without(stored)
	return len(rest.records), s.store(ctx, rest)
}

func (s *Shared) store(ctx context.Context, sh *shipment) error {
	_, err := postgres.Write(ctx, s.db, func(ctx context.Context, tx pgx.Tx) (none struct{}, _ error) {
		if _, err := tx.Conn().PgConn().CopyFrom(ctx, bytes.NewReader(sh.text), copyRows); err != nil {
			return none, err
		}
		sizes := map[int64]int{}
		for _, r := range sh.records {
			sizes[r.micros/time.Minute.Microseconds()] += r.size
		}
		var batch pgx.Batch
		// Every replica needs the present minute's row, so one that stalls must not keep it.
		batch.Queue(`select set_config('idle_in_transaction_session_timeout', '2s', true)`)
		for _, minute := range slices.Sorted(maps.Keys(sizes)) { // in order, or two replicas could deadlock
			batch.Queue(`
				insert into evenkeel.phones_audit_sizes as old values ($1, $2)
				on conflict (minute) do update set bytes = old.bytes + excluded.bytes`, time.Unix(minute*60, 0), sizes[minute])
		}
		return none, tx.SendBatch(ctx, &batch).Close()
	})
	return err
}

// Prune deletes the records from before a time. It deletes later ones too, by whole
// minutes and never the latest, while all would take over maxBytes in a journal, and
// returns how many of those.
func (s *Shared) Prune(ctx context.Context, before time.Time, maxBytes int64) (early int64, err error) {
	if _, err := s.deleteBefore(ctx, before.Truncate(time.Minute)); err != nil {
		return 0, err
	}
	overflow, err := postgres.Query(ctx, s.db, pgx.RowTo[time.Time], `
		select minute + interval '1 minute'
		from (select minute, bytes, sum(bytes) over (order by minute desc) as from_here from evenkeel.phones_audit_sizes) sizes
		where from_here > $1 and from_here > bytes order by minute desc limit 1`, maxBytes)
	if err != nil || len(overflow) == 0 {
		return 0, err
	}
	return s.deleteBefore(ctx, overflow[0])
}

func (s *Shared) deleteBefore(ctx context.Context, minute time.Time) (deleted int64, err error) {
	const turn = 10_000
	for n := int64(turn); n == turn; deleted += n {
		n, err = postgres.Exec(ctx, s.db, `
			delete from evenkeel.phones_audit
			where ctid = any (array(select ctid from evenkeel.phones_audit where at < $1 order by at limit $2))`, minute, turn)
		if err != nil {
			return deleted, err
		}
	}
	_, err = postgres.Exec(ctx, s.db, `delete from evenkeel.phones_audit_sizes where minute < $1`, minute)
	return deleted, err
}
