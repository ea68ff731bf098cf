package store

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// rows are the tables in PostgreSQL, for one transaction. They remember what they
// have read and hold back what is written, so that thousands of records take a few
// statements. That is sound because no other write runs meanwhile.
type rows struct {
	fault
	ctx  context.Context
	db   *postgres.Pool // in a view
	tx   pgx.Tx         // in an update
	keys *keyring.Ring

	lines   map[string]map[string][]byte // by user and label
	leases  map[number.Number]Lease
	indexes [indexCount]map[string]*listed

	newLines  map[[2]string]number.Number
	newLeases map[number.Number]bool
	queued    pgx.Batch

	changedEverything, prune bool
}

// listed are the numbers that an index has, or has had, under one ID.
type listed struct {
	numbers  []number.Number
	complete bool
}

func newRows(ctx context.Context, db *postgres.Pool, tx pgx.Tx, keys *keyring.Ring) *rows {
	return &rows{
		ctx: ctx, db: db, tx: tx, keys: keys,
		lines: map[string]map[string][]byte{}, leases: map[number.Number]Lease{}, indexes: [indexCount]map[string]*listed{{}, {}, {}},
		newLines: map[[2]string]number.Number{}, newLeases: map[number.Number]bool{},
	}
}

// query sees all that the transaction has written.
func query[T any](r *rows, scan pgx.RowToFunc[T], sql string, args ...any) (found []T) {
	if r.flush(); r.err != nil {
		return nil
	}
	var err error
	if r.tx == nil {
		found, err = postgres.Query(r.ctx, r.db, scan, sql, args...)
	} else {
		result, _ := r.tx.Query(r.ctx, sql, args...) // its error comes with the rows
		found, err = pgx.CollectRows(result, scan)
	}
	r.fail(err)
	return found
}

func (r *rows) flush() {
	if r.queueWrites(); r.queued.Len() > 0 && r.err == nil {
		r.fail(r.tx.SendBatch(r.ctx, &r.queued).Close())
	}
	r.queued = pgx.Batch{}
}

func (r *rows) queueWrites() {
	if len(r.newLines) > 0 {
		var values [][]any
		for id, phone := range r.newLines {
			values = append(values, lineValues(r.keys, Line{id[0], id[1], phone}))
		}
		r.queued.Queue(upsertLines, columnsOf(values)...)
	}
	if len(r.newLeases) > 0 {
		var values [][]any
		for n := range r.newLeases {
			values = append(values, leaseValues(r.leases[n]))
		}
		r.queued.Queue(upsertLeases, columnsOf(values)...)
	}
	clear(r.newLines)
	clear(r.newLeases)
}

func (r *rows) queue(sql string, args ...any) {
	r.queueWrites()
	r.queued.Queue(sql, args...)
}

func (r *rows) expect(n needs) {
	r.readNumbers(n.numbers...)
	r.readLines(n.lines...)
	r.readIndex(trackingBySeller, n.tracking...)
	r.readIndex(anonymousByItem, n.items...)
}

func (r *rows) readLines(users ...string) {
	var unread []string
	for _, user := range users {
		if r.lines[user] == nil {
			unread, r.lines[user] = append(unread, user), map[string][]byte{}
		}
	}
	if len(unread) == 0 {
		return
	}
	for _, l := range query(r, pgx.RowToStructByPos[sealedLine], `select seller, label, sealed from evenkeel.phones_sellers where seller = any ($1)`, unread) {
		r.lines[l.User][l.Label] = l.Sealed
	}
}

func (r *rows) line(user, label string) []byte {
	r.readLines(user)
	return r.lines[user][label]
}

func (r *rows) labels(user string) []string {
	r.readLines(user)
	return slices.Sorted(maps.Keys(r.lines[user]))
}

func (r *rows) linesAmong(numbers []number.Number) map[number.Number]bool {
	var prints []int64
	for _, n := range numbers {
		prints = append(prints, r.keys.Fingerprints(uint64(n))...)
	}
	found := map[number.Number]bool{}
	for _, l := range query(r, pgx.RowToStructByPos[sealedLine], `select seller, label, sealed from evenkeel.phones_sellers where fingerprint = any ($1)`, prints) {
		n, _ := openLine(r.keys, l.Sealed, lineKey(l.User, l.Label)) // one that cannot be read is never shown or called
		found[n] = true
	}
	return found
}

func (r *rows) setLine(l Line) {
	r.newLines[[2]string{l.User, l.Label}] = l.Phone
	delete(r.lines, l.User)
}

func (r *rows) deleteLine(user, label string) {
	r.queue(`delete from evenkeel.phones_sellers where seller = $1 and label = $2`, user, label)
	delete(r.lines, user)
}

func (r *rows) deleteSeller(user string) {
	r.queue(`delete from evenkeel.phones_sellers where seller = $1`, user)
	r.queue(`delete from evenkeel.phones_calls where seller = $1`, user)
	delete(r.lines, user)
}

// readLeases returns those that a clause picks, and remembers them.
func (r *rows) readLeases(clause string, args ...any) []Lease {
	found := query(r, scanLease, selectLeases+clause, args...)
	for _, l := range found {
		r.remember(l)
	}
	return found
}

func (r *rows) remember(l Lease) {
	r.leases[l.Number] = l
	for by := range indexCount {
		if id := by.idOf(l); id != "" {
			entry := r.listedUnder(by, id)
			entry.numbers = append(entry.numbers, l.Number)
		}
	}
}

func (r *rows) listedUnder(by index, id string) *listed {
	if r.indexes[by][id] == nil {
		r.indexes[by][id] = new(listed)
	}
	return r.indexes[by][id]
}

// idOf returns what a lease is listed under, or "" if it is not in this index.
func (by index) idOf(l Lease) string {
	switch {
	case by == anonymousByItem:
		return l.Item
	case (by == trackingBySeller) == (l.Kind == lookup.Tracking):
		return l.User
	}
	return ""
}

var indexClauses = [indexCount]string{
	trackingBySeller:  `where seller = any ($1) and kind = 'tracking'`,
	anonymousBySeller: `where seller = any ($1) and kind = 'anonymous'`,
	anonymousByItem:   `where item = any ($1)`,
}

func (r *rows) readIndex(by index, ids ...string) {
	var unread []string
	for _, id := range ids {
		if entry := r.listedUnder(by, id); !entry.complete {
			unread, entry.complete = append(unread, id), true
		}
	}
	if len(unread) > 0 {
		r.readLeases(indexClauses[by], unread)
	}
}

func (r *rows) readNumbers(numbers ...number.Number) {
	var unread []int64
	for _, n := range numbers {
		if _, known := r.leases[n]; !known {
			unread, r.leases[n] = append(unread, int64(n)), Lease{}
		}
	}
	if len(unread) > 0 {
		r.readLeases(`where number = any ($1)`, unread)
	}
}

func (r *rows) lease(n number.Number) Lease {
	r.readNumbers(n)
	return r.leases[n]
}

func (r *rows) leasesBy(by index, id string) (found []Lease) {
	r.readIndex(by, id)
	for _, n := range slices.Compact(slices.Sorted(slices.Values(r.listedUnder(by, id).numbers))) {
		if l := r.leases[n]; by.idOf(l) == id {
			found = append(found, l)
		}
	}
	return found
}

func (r *rows) frontOfQueue(kind lookup.Kind) Lease {
	return cmp.Or(r.readLeases(`where kind = $1 order by until, number limit 1`, kindNames[kind])...)
}

func (r *rows) setLease(l Lease) {
	r.remember(l)
	r.newLeases[l.Number] = true
}

// selectState is [moment.stateOf], given the present and the start of cooling.
const selectState = `case when until > $2 and not released then 'leased' when until > $3 then 'cooling' else 'free' end`

func (r *rows) countPool(kind lookup.Kind, at moment) PoolCounts {
	type count struct {
		State State
		Count int
	}
	counts := PoolCounts{}
	for _, c := range query(r, pgx.RowToStructByPos[count], `select `+selectState+`, count(*) from evenkeel.phones_numbers where kind = $1 group by 1`,
		kindNames[kind], at.now, at.now-at.cooling) {
		counts[c.State] = c.Count
	}
	return counts
}

func (r *rows) listPool(kind lookup.Kind, at moment, state State, after number.Number, limit int) []Lease {
	return r.readLeases(`where kind = $1 and $4 in ('', `+selectState+`) and number > $5 order by number limit $6`,
		kindNames[kind], at.now, at.now-at.cooling, string(state), int64(after), limit)
}

func (r *rows) setCall(user string, c Call) { r.queue(upsertCall, callValues(r.keys, user, c)...) }

func (r *rows) calls(user string, firstDay, lastDay uint64) iter.Seq[Call] {
	return func(yield func(Call) bool) {
		for _, row := range query(r, pgx.RowToStructByPos[sealedCall], `
			select seller, day, id, sealed from evenkeel.phones_calls where seller = $1 and day between $2 and $3`, user, firstDay, lastDay) {
			c, err := openCall(r.keys, row.Sealed, row.key())
			if r.fail(err); !yield(c) {
				return
			}
		}
	}
}

func (r *rows) tallies(from, to Millis) []Tally {
	return query(r, pgx.RowToStructByPos[Tally], `
		select to_timestamp(floor(extract(epoch from at) / 900) * 900), status, count(*), sum(seconds)
		from evenkeel.phones_calls where day between $1 and $2 and at >= $3 and at < $4 group by 1, 2`, dayOf(from), dayOf(to), from, to)
}
