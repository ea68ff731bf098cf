package check

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/pool"
)

// Any role may read pg_locks. It has waitstart from version 14 on.
const activitySQL = `
with waits as (select pid, min((to_jsonb(l) ->> 'waitstart')::timestamptz) as since from pg_catalog.pg_locks l where not granted group by pid)
select pid, usename, datname, application_name, host(client_addr) as client, state, query, waits.pid is not null as blocked,
	extract(epoch from clock_timestamp() - coalesce(since, state_change)) as seconds,
	extract(epoch from clock_timestamp() - xact_start) as transaction,
	case when waits.pid is not null then array_to_string(pg_blocking_pids(pid), ' ') end as blocked_by
from ` + pool.Clients + ` clients left join waits using (pid)
where waits.pid is not null or coalesce(state, '') not in ('idle', 'active')`

// fleeting is how long any client may take between two statements.
const fleeting = 500 * time.Millisecond

func readActivity(ctx context.Context, s *pool.Session, timeout time.Duration) (*Activity, error) {
	rows, err := s.Rows(ctx, timeout, activitySQL)
	if err != nil {
		return nil, err
	}
	setting, err := s.Rows(ctx, timeout, "show idle_in_transaction_session_timeout")
	if err != nil {
		return nil, err
	}
	a := &Activity{Idle: []Session{}, Blocked: []Session{}, IdleTimeout: setting[0]["idle_in_transaction_session_timeout"]}
	for _, r := range rows {
		session := sessionOf(r)
		if r["state"] == "" || r["state"] == "disabled" { // by want of rights, or of track_activities
			a.Hidden++
		}
		if r.Bool("blocked") {
			a.Blocked = append(a.Blocked, session)
		} else if strings.HasPrefix(r["state"], "idle in transaction") && session.Seconds >= fleeting.Seconds() {
			a.Idle = append(a.Idle, session)
		}
	}
	for _, sessions := range [][]Session{a.Idle, a.Blocked} {
		slices.SortFunc(sessions, func(a, b Session) int { return cmp.Compare(b.Seconds, a.Seconds) })
	}
	return a, nil
}

func sessionOf(r pool.Row) Session {
	s := Session{
		PID: r.Int("pid"), Role: r["usename"], Database: r["datname"], Application: r["application_name"], Client: r["client"],
		Seconds: r.Float("seconds"), Transaction: r.Float("transaction"), Query: withoutPasswords(r["query"]),
	}
	for text := range strings.FieldsSeq(r["blocked_by"]) {
		if pid, err := strconv.Atoi(text); err == nil && !slices.Contains(s.BlockedBy, pid) {
			s.BlockedBy = append(s.BlockedBy, pid)
		}
	}
	return s
}

// beforeSecret matches up to where a password may start, as in ALTER ROLE or a connection string.
var beforeSecret = regexp.MustCompile(`(?i)passw(?:or)?d|identified by|crypt ?\(|://[^ /:@]*:`)

// withoutPasswords drops the whole rest of the text, which is safe however it is quoted.
func withoutPasswords(query string) string {
	if at := beforeSecret.FindStringIndex(query); at != nil && at[1] < len(query) {
		return query[:at[1]] + "…"
	}
	return query
}

// pg_relation_size would queue behind a migration's lock, so such a relation is taken
// at the size that the planner last saw.
const relationsSQL = `
with locked as (select relation from pg_catalog.pg_locks where mode = 'AccessExclusiveLock' and relation is not null),
sizes as (
	select coalesce(t.oid, c.oid)::regclass::text || case when t.oid is null then '' else ' (TOAST)' end as name, c.relkind = 'i' as index,
		case when c.oid in (select relation from locked) then c.relpages * current_setting('block_size')::bigint
			else coalesce(pg_relation_size(c.oid), 0) end as bytes
	from pg_catalog.pg_class c left join pg_catalog.pg_class t on t.reltoastrelid = c.oid
	where c.relkind in ('r', 'm', 't', 'i') and c.relpersistence <> 't' and c.oid >= 16384)
select *, sum(bytes) filter (where index) over () as indexes, sum(bytes) filter (where not index) over () as tables
from sizes order by bytes desc, name limit 5`

const memorySQL = `
select pg_size_bytes(current_setting('shared_buffers')) as shared_buffers, pg_size_bytes(current_setting('effective_cache_size')) as cache,
	(select source = 'default' from pg_catalog.pg_settings where name = 'effective_cache_size') as cache_is_default, blks_hit, blks_read
from pg_catalog.pg_stat_database where datname = current_database()`

func readStorage(ctx context.Context, s *pool.Session, timeout time.Duration) (*Storage, error) {
	memory, err := s.Rows(ctx, timeout, memorySQL)
	if err != nil {
		return nil, err
	}
	relations, err := s.Rows(ctx, timeout, relationsSQL)
	if err != nil {
		return nil, err
	}
	m := memory[0]
	storage := &Storage{
		Largest: []Relation{}, SharedBuffers: m.Int64("shared_buffers"), EffectiveCache: m.Int64("cache"),
		CacheIsDefault: m.Bool("cache_is_default"), Hits: m.Int64("blks_hit"), Reads: m.Int64("blks_read"),
	}
	for _, r := range relations {
		storage.Tables, storage.Indexes = r.Int64("tables"), r.Int64("indexes")
		storage.Largest = append(storage.Largest, Relation{r["name"], r.Bool("index"), r.Int64("bytes")})
	}
	return storage, nil
}
