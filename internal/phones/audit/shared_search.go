package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// selectEntries reads one request more than it needs entries, since the cursor's own
// may have none left. PostgreSQL plans it for each call, and so drops unused filters.
const selectEntries = `
	select at, journal, seq, n - 1, via, token, viewer, seller, item, substr(outcomes, n::integer, 1)
	from (
		select * from evenkeel.phones_audit
		where (at, journal, seq) >= ($1, $2, $3) and at >= $5 and at < $6
			and ($7::text = '' or sellers @> array[$7::text]) and ($8::text = '' or viewer = $8)
		order by at, journal, seq limit $9::integer + 1
	) requests, unnest(sellers, items) with ordinality as entry (seller, item, n)
	where $7 in ('', seller) and (at, journal, seq, n - 1) >= ($1, $2, $3, $4)
	order by at, journal, seq, n limit $9`

// Search finds what the replicas have sent. This one first sends its latest.
func (s *Shared) Search(ctx context.Context, q Query) (Page, error) {
	_ = s.trail.Sync() // if either fails, the rest can still be found
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, _ = s.Send(brief)

	type placed struct {
		Entry
		place Cursor
	}
	found, err := postgres.Query(ctx, s.db, func(row pgx.CollectableRow) (e placed, _ error) {
		var letter string
		err := row.Scan(&e.Time, &e.place.Journal, &e.place.Record, &e.place.Entry, &e.Via, &e.Token, &e.Viewer, &e.User, &e.Item, &letter)
		e.Time, e.place.Micros = e.Time.UTC(), e.Time.UnixMicro()
		e.setOutcome(lookup.Outcome(max(strings.Index(letters, letter), 0)))
		return e, err
	}, selectEntries, time.UnixMicro(q.From.Micros), q.From.Journal, q.From.Record, q.From.Entry,
		q.Since, cmp.Or(q.Until, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)), q.User, q.Viewer, q.Limit+1)

	page := Page{Entries: []Entry{}}
	for _, e := range found {
		if len(page.Entries) == q.Limit {
			page.Next = e.place
		} else {
			page.Entries = append(page.Entries, e.Entry)
		}
	}
	return page, err
}

// A Sighting is the sellers whom a viewer has been shown within the hour, by any replica.
type Sighting struct {
	Viewer  string
	Sellers []string
}

// NameBusy asks every replica to look at those viewers' sightings.
func (s *Shared) NameBusy(ctx context.Context, viewers []string) error {
	_, err := postgres.Exec(ctx, s.db, `
		with forgotten as (
			delete from evenkeel.phones_busy_viewers where viewer in (
				select viewer from evenkeel.phones_busy_viewers where at < now() - interval '1 minute' and viewer <> all ($1) for update skip locked))
		insert into evenkeel.phones_busy_viewers select unnest($1::text[]), now()
		on conflict (viewer) do update set at = excluded.at`, slices.Compact(slices.Sorted(slices.Values(viewers))))
	return err
}

// Sightings returns up to limit sellers for each viewer who was named busy lately. If
// there are very many of those, it picks some by chance.
func (s *Shared) Sightings(ctx context.Context, limit int) ([]Sighting, error) {
	return postgres.Query(ctx, s.db, pgx.RowToStructByPos[Sighting], `
		select viewer, array(
			select distinct seller from evenkeel.phones_audit_entries e
			where e.viewer = busy.viewer and at > $2 and via in ('reveal', 'ticket') and outcome in ('tracking', 'anonymous', 'real')
			limit $1)
		from (select viewer from evenkeel.phones_busy_viewers where at > now() - interval '3 seconds' order by random() limit 200) busy`,
		limit, time.Now().Add(-time.Hour))
}
