package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
)

// RotateKey adds a key to the key file, and seals everything with it, in short turns
// between which other writes go on. If a running replica lacks that key, it stops
// after adding it. It must be the only user of s.
func (s *Shared) RotateKey(progress func(rows int)) (r Rotation, _ error) {
	inUse, err := resultOfChange(s, func(t *rows) ([]keyring.ID, error) { return t.keys.IDs(), nil })
	if err != nil {
		return r, err
	}
	if r.Resumed = !slices.Equal(inUse, []keyring.ID{s.Keys.Newest()}); !r.Resumed {
		if s.Keys, err = extend(s.Keys); err != nil {
			return r, err
		}
	}
	r.Key = s.Keys.Newest().String()
	if err := s.sealWithNewest(); err != nil {
		return r, err
	}

	for from, more := (sealedLine{}), true; more; progress(r.Numbers) {
		found, err := resultOfChange(s, func(t *rows) ([]sealedLine, error) { return t.resealLines(from) })
		if err != nil {
			return r, err
		}
		if r.Numbers, more = r.Numbers+len(found), len(found) > 0; more {
			from = found[len(found)-1]
		}
	}
	for from, more := (sealedCall{}), true; more; progress(r.Numbers + r.Calls) {
		found, err := resultOfChange(s, func(t *rows) ([]sealedCall, error) { return t.resealCalls(from) })
		if err != nil {
			return r, err
		}
		if r.Calls, more = r.Calls+len(found), len(found) > 0; more {
			from = found[len(found)-1]
		}
	}

	r.PoolNumbers, err = resultOfChange(s, func(t *rows) (count int, _ error) {
		if t.keys.Newest() != s.Keys.Newest() {
			return 0, fmt.Errorf("another rotation has begun, to key %v; let that one finish", t.keys.Newest())
		}
		t.queue(`update evenkeel.phones_store set keys = keys[1:1]`)
		err := t.tx.QueryRow(t.ctx, `select count(*) from evenkeel.phones_numbers`).Scan(&count)
		return count, err
	})
	return r, err
}

// sealWithNewest has every later write, of any replica, use the file's newest key.
func (s *Shared) sealWithNewest() error {
	// A write that the replicas must follow finds out which of them are dead.
	if err := s.DropCached([]string{""}, nil); err != nil {
		return err
	}
	s.background.Wait()

	newest := s.Keys.Newest()
	return s.change(func(_ *tx, t *rows) error {
		lacking := query(t, pgx.RowTo[string], `select host from evenkeel.phones_replicas where not evicted and $1 <> all (keys) order by host`, newest[:])
		if len(lacking) > 0 {
			return fmt.Errorf("the key file now has key %v, but the replicas running on %s do not; give each this file and restart it, and then run this again",
				newest, strings.Join(lacking, ", "))
		}
		t.queue(`update evenkeel.phones_store set keys = array_prepend($1, array_remove(keys, $1))`, newest[:])
		return nil
	})
}

func (r *rows) resealLines(after sealedLine) ([]sealedLine, error) {
	found := query(r, pgx.RowToStructByPos[sealedLine], `
		select seller, label, sealed from evenkeel.phones_sellers where (seller, label) > ($1, $2) order by seller, label limit $3`,
		after.User, after.Label, MaxBatch)
	for _, l := range found {
		phone, err := openLine(r.keys, l.Sealed, lineKey(l.User, l.Label))
		if err != nil {
			return nil, unreadable(l.User, sellers, err)
		}
		if keyring.ID(l.Sealed) != r.keys.Newest() {
			r.setLine(Line{l.User, l.Label, phone})
		}
	}
	return found, nil
}

func (r *rows) resealCalls(after sealedCall) ([]sealedCall, error) {
	found := query(r, pgx.RowToStructByPos[sealedCall], `
		select seller, day, id, sealed from evenkeel.phones_calls where (seller, day, id) > ($1, $2, $3) order by seller, day, id limit $4`,
		after.User, after.Day, after.ID, MaxBatch)
	for _, row := range found {
		c, err := openCall(r.keys, row.Sealed, row.key())
		if err != nil {
			return nil, unreadable(row.User, calls, err)
		}
		if keyring.ID(row.Sealed) != r.keys.Newest() {
			r.setCall(row.User, c)
		}
	}
	return found, nil
}
