package store

import (
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// TimestamptzValue stores 0 as -infinity, and [Forever] as infinity.
func (m Millis) TimestamptzValue() (pgtype.Timestamptz, error) {
	switch m {
	case 0:
		return pgtype.Timestamptz{InfinityModifier: pgtype.NegativeInfinity, Valid: true}, nil
	case Forever:
		return pgtype.Timestamptz{InfinityModifier: pgtype.Infinity, Valid: true}, nil
	}
	return pgtype.Timestamptz{Time: m.Time(), Valid: true}, nil
}

// ScanTimestamptz undoes TimestamptzValue.
func (m *Millis) ScanTimestamptz(t pgtype.Timestamptz) error {
	switch t.InfinityModifier {
	case pgtype.NegativeInfinity:
		*m = 0
	case pgtype.Infinity:
		*m = Forever
	default:
		*m = MillisOf(t.Time)
	}
	return nil
}

// columnsOf turns rows into an array for each column, for unnest to turn back.
func columnsOf(values [][]any) []any {
	columns := make([]any, len(values[0]))
	for c := range columns {
		column := make([]any, len(values))
		for i := range values {
			column[i] = values[i][c]
		}
		columns[c] = column
	}
	return columns
}

type sealedLine struct {
	User, Label string
	Sealed      []byte
}

var lineColumns = []string{"seller", "label", "sealed", "fingerprint"}

func lineValues(keys *keyring.Ring, l Line) []any {
	return []any{l.User, l.Label, sealLine(keys, l), keys.Fingerprints(uint64(l.Phone))[0]}
}

const upsertLines = `
	insert into evenkeel.phones_sellers (seller, label, sealed, fingerprint)
	select * from unnest($1::text[], $2::text[], $3::bytea[], $4::bigint[])
	on conflict (seller, label) do update set sealed = excluded.sealed, fingerprint = excluded.fingerprint`

var kindNames = []string{retired: "retired", lookup.Tracking: "tracking", lookup.Anonymous: "anonymous"}

var leaseColumns = []string{"number", "kind", "seller", "label", "item", "record", "since", "until", "released"}

func leaseValues(l Lease) []any {
	return []any{int64(l.Number), kindNames[l.Kind], l.User, l.Label, l.Item, l.Record, l.Since, l.Until, l.Released}
}

const (
	selectLeases = `select number, kind, seller, label, item, record, since, until, released from evenkeel.phones_numbers `
	upsertLeases = `
		insert into evenkeel.phones_numbers (number, kind, seller, label, item, record, since, until, released)
		select * from unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[], $6::boolean[], $7::timestamptz[], $8::timestamptz[], $9::boolean[])
		on conflict (number) do update set (kind, seller, label, item, record, since, until, released) =
			(excluded.kind, excluded.seller, excluded.label, excluded.item, excluded.record, excluded.since, excluded.until, excluded.released)`
)

func scanLease(row pgx.CollectableRow) (l Lease, _ error) {
	var digits int64
	var kind string
	err := row.Scan(&digits, &kind, &l.User, &l.Label, &l.Item, &l.Record, &l.Since, &l.Until, &l.Released)
	l.Number, l.Kind = number.Number(digits), lookup.Kind(slices.Index(kindNames, kind))
	return l, err
}

type sealedCall struct {
	User   string
	Day    uint64
	ID     string
	Sealed []byte
}

func (c sealedCall) key() key { return callKey(c.User, c.Day, c.ID) }

var callColumns = []string{"seller", "day", "id", "at", "status", "seconds", "sealed"}

func callValues(keys *keyring.Ring, user string, c Call) []any {
	return []any{user, dayOf(c.At), c.ID, c.At, c.Status, c.Seconds, sealCall(keys, user, c)}
}

const upsertCall = `
	insert into evenkeel.phones_calls (seller, day, id, at, status, seconds, sealed) values ($1, $2, $3, $4, $5, $6, $7)
	on conflict (seller, day, id) do update set (at, status, seconds, sealed) = (excluded.at, excluded.status, excluded.seconds, excluded.sealed)`
