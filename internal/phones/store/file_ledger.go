package store

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// An entry of the ledger is what one write did to leases, and whom it erased. It
// holds no real number.
type entry struct {
	Version int      `json:"version"`
	Leases  []Lease  `json:"leases,omitempty"`
	Erased  *erasure `json:"erased,omitempty"`
}

// Replayed counts what a store lacked of its ledger.
type Replayed struct {
	Erasures int `json:"erasures"`
	Leases   int `json:"lease_changes"`
}

// maxLedgerBytes holds some five million changes.
const maxLedgerBytes = 1 << 30

// errNoLedger is in the error for a store whose later history is not known.
var errNoLedger = errors.New("so sellers erased since would come back, and numbers leased since could be leased again")

func (o *Options) openLedger() (*journal.Journal, error) {
	return journal.Open(durable.OS, o.LedgerDir, journal.Options{MaxBytes: maxLedgerBytes, DropOldest: true, Log: o.Log})
}

// checkLedger refuses a ledger that does not go on from where the store ends.
func (o *Options) checkLedger(m meta, ledger *journal.Journal) error {
	switch stats := ledger.Stats(); {
	case m.Version == 0 && stats.Last > 0:
		return fmt.Errorf("the store in %s is missing or empty, but its ledger has a history; run \"evenkeel phones restore\" or, to start afresh, remove %s", o.Dir, o.LedgerDir)
	case m.Version == 0:
		return nil
	case m.Ledger != ledger.ID():
		return o.lacksLedger("is missing, or is another store's")
	case m.Position > stats.Last:
		return o.lacksLedger("is older than the store")
	case m.Position+1 < stats.First:
		return o.lacksLedger("does not go back far enough")
	}
	return nil
}

func (o *Options) lacksLedger(why string) error {
	return fmt.Errorf("the ledger in %s %s, %w; put it back, or restore a backup with --without-ledger", o.LedgerDir, why, errNoLedger)
}

// record writes a transaction's entry to the ledger, before its commit.
func (s *File) record(e entry, m *meta) (err error) {
	if len(e.Leases) == 0 && e.Erased == nil {
		return nil
	}
	s.behind = true
	// An erasure is replayed whole, and a large seller's leases would not fit.
	if e.Version = version; e.Erased != nil {
		e.Leases = nil
	}
	if m.Position, err = s.ledger.Append(marshal(e)); err == nil {
		err = s.ledger.Sync()
	}
	if err != nil {
		return s.refuse(err)
	}
	return nil
}

// replay applies the entries that the store lacks.
func (s *File) replay(t *tx, b *buckets) error {
	if err := s.ledger.Sync(); err != nil {
		return s.refuse(err)
	}
	replayed, err := s.applyLedger(t, &b.meta)
	if replayed != (Replayed{}) && err == nil {
		s.Replayed = replayed
		s.Log.Warn("the store was older than its ledger, and has been brought up to date", "erasures", replayed.Erasures, "lease_changes", replayed.Leases)
	}
	return err
}

func (o *Options) applyLedger(t *tx, m *meta) (replayed Replayed, _ error) {
	for record, err := range journal.Read(durable.OS, o.LedgerDir, journal.Range{From: m.Position + 1}) {
		if _, damaged := errors.AsType[*journal.DamageError](err); damaged {
			return replayed, o.lacksLedger("is damaged")
		} else if err != nil {
			return replayed, err
		}
		var e entry
		if json.Unmarshal(record.Payload, &e) != nil || e.Version != version {
			return replayed, fmt.Errorf("the ledger in %s is from a later release; use that", o.LedgerDir)
		}
		for _, l := range e.Leases {
			t.putLease(l)
		}
		if replayed.Leases += len(e.Leases); e.Erased != nil {
			t.erase(*e.Erased)
			replayed.Erasures++
		}
		m.Position = record.Seq
	}
	return replayed, nil
}
