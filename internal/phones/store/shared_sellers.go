package store

import (
	"iter"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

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
