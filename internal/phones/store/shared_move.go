package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	bolt "go.etcd.io/bbolt"

	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// A Move is what [Shared.MoveFrom] found and did.
type Move struct {
	Contents
	Already bool `json:"already_moved"`
}

// A filling says whether anything was ever put in the store.
type filling struct {
	MovedFrom []byte
	HasRows   bool
}

func (f filling) isEmpty() bool { return f.MovedFrom == nil && !f.HasRows }

const selectFilling = `
	select moved_from, exists (select from evenkeel.phones_sellers) or exists (select from evenkeel.phones_numbers) or exists (select from evenkeel.phones_calls)
	from evenkeel.phones_store`

// MoveFrom copies all of a file in one transaction, into a store that is empty. It
// does nothing if that file, as it is now, has been moved here before.
func (s *Shared) MoveFrom(ctx context.Context, file *File, progress func(done, total int)) (m Move, _ error) {
	digest, contents, err := digestOf(file.db)
	if m.Contents = contents; err != nil || contents == (Contents{}) {
		return m, err
	}
	total, done := m.Numbers+m.PoolNumbers+m.Calls, 0
	count := func() {
		if done++; done%MaxBatch == 0 || done == total {
			progress(done, total)
		}
	}

	position, err := s.commit(ctx, func(t *tx, r *rows) error {
		switch f := query(r, pgx.RowToStructByPos[filling], selectFilling); {
		case r.err != nil:
			return r.err
		case bytes.Equal(f[0].MovedFrom, digest):
			return errMoved
		case !f[0].isEmpty():
			return fmt.Errorf("PostgreSQL at %s has other phones' data, or this store as it was before it last changed, and the two are not mixed; "+
				"use an empty database, or add to this one with \"evenkeel phones import\"", s.db)
		}
		t.now, r.changedEverything = max(t.now, file.Clock.Now()), true
		r.queue(`update evenkeel.phones_store set moved_from = $1`, digest)
		return file.db.View(func(btx *bolt.Tx) error { return r.copyFrom(&buckets{btx: btx, keys: file.Keys}, count) })
	})
	if m.Already = errors.Is(err, errMoved); m.Already {
		return m, nil
	} else if err == nil {
		s.settle(position)
	}
	return m, err
}

var errMoved = errors.New("it has been moved already")

// digestOf covers all but the meta, which changes whenever the file is opened.
func digestOf(db *bolt.DB) (_ []byte, c Contents, _ error) {
	hash := sha256.New()
	err := db.View(func(btx *bolt.Tx) error {
		for r, err := range (&buckets{btx: btx}).rows {
			if err != nil {
				return err
			}
			if c.count(r); r.bucket != metas {
				_, _ = hash.Write(r.appendTo(nil))
			}
		}
		return nil
	})
	return hash.Sum(nil), c, err
}

func (r *rows) copyFrom(file *buckets, count func()) error {
	copyTable := func(table string, columns []string, from bucket, convert func(k, value []byte, user string) ([]any, error)) {
		next, stop := iter.Pull2(file.scan(from, nil, nil))
		defer stop()
		var fault error
		_, err := r.tx.CopyFrom(r.ctx, pgx.Identifier{"evenkeel", table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
			k, value, ok := next()
			if !ok {
				return nil, nil
			}
			count()
			user, _, _ := bytes.Cut(k, []byte{0})
			values, err := convert(k, value, string(user))
			if err != nil {
				fault = unreadable(string(user), from, err)
			}
			return values, fault
		}))
		r.fail(cmp.Or(fault, err))
	}

	copyTable("phones_sellers", lineColumns, sellers, func(k, sealed []byte, user string) ([]any, error) {
		phone, err := openLine(file.keys, sealed, k)
		return lineValues(r.keys, Line{user, string(k[len(user)+1 : len(k)-1]), phone}), err
	})
	copyTable("phones_numbers", leaseColumns, leases, func(_, text []byte, _ string) ([]any, error) {
		var l Lease
		err := json.Unmarshal(text, &l)
		return leaseValues(l), err
	})
	copyTable("phones_calls", callColumns, calls, func(k, sealed []byte, user string) ([]any, error) {
		c, err := openCall(file.keys, sealed, k)
		return callValues(r.keys, user, c), err
	})
	return r.err
}

// CheckMoved refuses to go on beside a file that has what was never moved here: its
// leases would be given out again, and the listings that it protects show real numbers.
func (s *Shared) CheckMoved(ctx context.Context) error {
	if !s.HasFile() {
		return nil
	}
	f, err := postgres.QueryRow(ctx, s.db, pgx.RowToStructByPos[filling], selectFilling)
	if err != nil {
		return err
	}
	db, err := openFile(s.path(), true)
	if err != nil {
		return err
	}
	defer db.Close()
	digest, contents, err := digestOf(db)
	switch {
	case err != nil || contents == Contents{}:
		return err
	case bytes.Equal(digest, f.MovedFrom):
		s.Log.Warn("the embedded store is no longer used, and erasures do not reach it; remove it", "file", s.path())
		return nil
	case f.isEmpty():
		return fmt.Errorf("%s has data, and PostgreSQL at %s has none; run \"evenkeel phones move\" or, to start afresh, remove that file", s.path(), s.db)
	}
	return fmt.Errorf("%s was never moved to PostgreSQL at %s, or has changed since, and its leases and erasures would be lost; "+
		"move it to an empty database or, if this one has all that you need, remove that file", s.path(), s.db)
}
