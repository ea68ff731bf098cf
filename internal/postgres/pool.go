// Package postgres is a pool that a slow moment cannot turn into an outage, and
// migrations that replicas may run at once.
//
// Nothing here outlives a transaction: no prepared statement, session setting or
// session lock. So it all works behind pgbouncer in transaction mode. Callers keep
// to that too, and name their tables in full, as evenkeel.NAME.
package postgres

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// The limits of [Options.Size]. The least is one shared connection, and the reserved one.
const (
	MinSize = 2
	MaxSize = 1000
)

// Options says how to [Open] a pool.
type Options struct {
	URL  string       // or libpq's key=value form
	Size int          // the most connections, the reserved one among them; 0 is [DefaultSize]
	Log  *slog.Logger // may be nil
}

// DefaultSize is enough to keep this machine's cores busy while queries are on the
// wire, and little enough for pgbouncer's default pool of 20 to hold a few replicas.
func DefaultSize() int { return min(2*runtime.GOMAXPROCS(0)+1, 9) }

// A Pool opens connections as calls need them, and closes those that stay idle.
type Pool struct {
	conns    *pgxpool.Pool
	reserved *Pool // nil in the reserved pool itself
	link     *link
	meters   *meters
	grace    time.Duration

	closed context.Context
	close  context.CancelFunc
}

// Open makes no connection, so it succeeds while the database is down.
func Open(opts Options) (*Pool, error) {
	config, err := parse(opts.URL)
	if err != nil {
		return nil, err
	}
	size := cmp.Or(opts.Size, DefaultSize())
	if size < MinSize || size > MaxSize {
		return nil, fmt.Errorf("a pool's size must be from %d to %d, not %d", MinSize, MaxSize, size)
	}
	link := newLink(config, cmp.Or(opts.Log, slog.New(slog.DiscardHandler)))
	shared, err := newLane("shared", size-1, config, link)
	if err != nil {
		return nil, err
	}
	if shared.reserved, err = newLane("reserved", 1, config, link); err != nil {
		shared.Close()
		return nil, err
	}
	return shared, nil
}

func newLane(name string, size int, config *pgxpool.Config, link *link) (*Pool, error) {
	p := &Pool{link: link, meters: newMeters(name), grace: grace}
	config = config.Copy()
	config.MaxConns = int32(size)
	config.AfterConnect = func(context.Context, *pgx.Conn) error {
		p.meters.opened.Inc()
		return nil
	}
	config.BeforeClose = func(*pgx.Conn) { p.meters.closed.Inc() }
	conns, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	p.conns = conns
	p.closed, p.close = context.WithCancel(context.Background())
	return p, nil
}

// Reserved returns a pool of one connection, for short reads that must not queue
// behind requests.
func (p *Pool) Reserved() *Pool { return cmp.Or(p.reserved, p) }

// String names the server and the database, and never the password.
func (p *Pool) String() string { return p.link.name }

// Close cuts off the calls under way. It does nothing to a nil pool.
func (p *Pool) Close() {
	if p == nil {
		return
	}
	p.close()
	p.link.hangUp()
	p.reserved.Close()
	p.conns.Close()
}
