package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/pool"
)

// A console is pgbouncer's lists. Reading them stops at the first error.
type console struct {
	show func(list string) ([]pool.Row, error)
	err  error

	config                  pool.Row
	databases, users, pools []pool.Row
}

func readBouncer(ctx context.Context, address *pool.Address, svc service, opts *Options) (*Bouncer, error) {
	session, err := address.Connect(ctx, opts.Timeout)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if !session.IsConsole() {
		return nil, fmt.Errorf("%s is not pgbouncer's console", address)
	}
	c := &console{show: func(list string) ([]pool.Row, error) { return session.Show(ctx, opts.Timeout, list) }}
	b := c.settings(svc)
	b.Waits = c.watch(ctx, b.Pool.Database, opts.Watch)
	if c.err != nil {
		return nil, c.err
	}
	return b, nil
}

func (c *console) list(name string) (rows []pool.Row) {
	if c.err == nil {
		rows, c.err = c.show(name)
	}
	return rows
}

// find returns the first row with that value, or an empty one.
func find(rows []pool.Row, column, value string) pool.Row {
	if i := slices.IndexFunc(rows, func(r pool.Row) bool { return r[column] == value }); i >= 0 {
		return rows[i]
	}
	return nil
}

func isConsoles(r pool.Row) bool { return cmp.Or(r["name"], r["database"]) == pool.ConsoleDatabase }

func (c *console) settings(svc service) *Bouncer {
	c.config = pool.Row{}
	for _, r := range c.list("config") {
		c.config[r["key"]] = r["value"]
	}
	c.databases = slices.DeleteFunc(c.list("databases"), isConsoles)
	c.pools = slices.DeleteFunc(c.list("pools"), isConsoles)
	c.users = c.list("users")

	b := &Bouncer{Others: []Pool{}}
	for _, r := range c.list("version") {
		b.Version = strings.TrimPrefix(r["version"], "PgBouncer ")
	}
	entry := c.entryOf(svc)
	if b.Assumed = entry == nil; b.Assumed {
		entry = pool.Row{"name": cmp.Or(svc.entry, svc.database), "max_connections": c.config["max_db_connections"]}
	}
	b.Pool = c.poolOf(entry, svc.user)
	for _, other := range c.databases {
		if other["host"] == entry["host"] && other["port"] == entry["port"] {
			b.Others = append(b.Others, c.poolsOf(other)...)
		}
	}
	b.Others = slices.DeleteFunc(b.Others, func(p Pool) bool {
		return p.Database == b.Pool.Database && (p.User == b.Pool.User || p.User == "")
	})
	b.ClientLimits = c.clientLimits(entry, svc.user)
	return b
}

// entryOf finds the line of [databases] that a service most likely uses, or nil.
func (c *console) entryOf(svc service) (best pool.Row) {
	if named := find(c.databases, "name", svc.entry); named != nil {
		return named
	}
	if svc.database == pool.ConsoleDatabase && len(c.databases) > 0 { // only the console was named, so take the busiest
		return slices.MaxFunc(c.databases, func(a, b pool.Row) int { return a.Int("current_connections") - b.Int("current_connections") })
	}
	merit := func(r pool.Row) []bool {
		return []bool{r.Int("port") == svc.port, r.Int("current_connections") > 0, r["name"] == svc.database}
	}
	for _, r := range c.databases {
		if r["database"] == svc.database && (best == nil || slices.CompareFunc(merit(r), merit(best), trueLast) > 0) {
			best = r
		}
	}
	return best
}

func trueLast(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// poolsOf returns the pools that an entry has, or the one that its first client would get.
func (c *console) poolsOf(entry pool.Row) (pools []Pool) {
	for _, r := range c.pools {
		if r["database"] == entry["name"] {
			pools = append(pools, c.poolOf(entry, r["user"]))
		}
	}
	if pools == nil {
		return []Pool{c.poolOf(entry, "")}
	}
	return pools
}

// poolOf follows pgbouncer: a user's setting comes first, then a database's, then the default.
func (c *console) poolOf(entry pool.Row, login string) Pool {
	name := cmp.Or(entry["force_user"], login)
	user := find(c.users, "name", name)
	layered := pool.Row{
		"size":       cmp.Or(user["pool_size"], entry["pool_size"], c.config["default_pool_size"]),
		"reserve":    cmp.Or(user["reserve_pool_size"], entry["reserve_pool_size"], entry["reserve_pool"], c.config["reserve_pool_size"]),
		"user_limit": cmp.Or(user["max_user_connections"], c.config["max_user_connections"]),
	}
	p := Pool{
		Database: entry["name"], User: name, Mode: cmp.Or(user["pool_mode"], entry["pool_mode"], c.config["pool_mode"]),
		Size: layered.Int("size"), SizeSetting: "default_pool_size", Reserve: layered.Int("reserve"),
		DatabaseLimit: entry.Int("max_connections"), UserLimit: layered.Int("user_limit"),
		Paused: entry.Bool("paused"), Disabled: entry.Bool("disabled"),
	}
	if user["pool_size"] != "" {
		p.SizeSetting = "pool_size of user " + name
	} else if p.Size != c.config.Int("default_pool_size") {
		p.SizeSetting = "pool_size of database " + p.Database
	}
	if c.config.Float("reserve_pool_timeout") == 0 { // which turns the reserve off
		p.Reserve = 0
	}
	for _, r := range c.pools {
		if r["database"] == p.Database && r["user"] == p.User {
			p.Clients = clientsOf(r)
			p.Servers = r.Int("sv_active") + r.Int("sv_idle") + r.Int("sv_used") + r.Int("sv_tested") + r.Int("sv_login")
		}
	}
	return p
}

func clientsOf(r pool.Row) int { return r.Int("cl_active") + r.Int("cl_waiting") }

func (c *console) clientLimits(entry pool.Row, login string) []pool.Limit {
	all := 0
	for _, r := range c.pools {
		all += clientsOf(r)
	}
	user := find(c.users, "name", login)
	return slices.DeleteFunc([]pool.Limit{
		{Name: "max_client_conn", Most: c.config.Int("max_client_conn"), Used: all},
		{Name: "max_db_client_connections", Most: entry.Int("max_client_connections"), Used: entry.Int("current_client_connections")},
		{Name: "max_user_client_connections", Most: user.Int("max_user_client_connections"), Used: user.Int("current_client_connections")},
	}, func(l pool.Limit) bool { return l.Most <= 0 })
}

// watch looks at the queues several times, since one look misses most short waits.
func (c *console) watch(ctx context.Context, database string, length time.Duration) (w Waits) {
	const every = 100 * time.Millisecond
	before := c.traffic(database)
	for end := time.Now().Add(length); c.err == nil; time.Sleep(every) {
		w.add(c.list("pools"), database)
		if ctx.Err() != nil || !time.Now().Before(end) {
			break
		}
	}
	w.Ever = c.traffic(database)
	w.Watched = Traffic{w.Ever.Transactions - before.Transactions, w.Ever.WaitSeconds - before.WaitSeconds, w.Ever.WorkSeconds - before.WorkSeconds}
	return w
}

func (w *Waits) add(pools []pool.Row, database string) {
	waiting := 0
	for _, r := range pools {
		switch name := r["database"] + " as " + r["user"]; {
		case r["database"] == database:
			waiting += r.Int("cl_waiting")
			w.LongestSeconds = max(w.LongestSeconds, r.Float("maxwait")+r.Float("maxwait_us")/1e6)
		case r.Int("cl_waiting") > 0 && !slices.Contains(w.Elsewhere, name):
			w.Elsewhere = append(w.Elsewhere, name)
		}
	}
	w.Looks++
	w.LooksWithQueue += min(waiting, 1)
	w.MostWaiting = max(w.MostWaiting, waiting)
}

func (c *console) traffic(database string) Traffic {
	r := find(c.list("stats"), "database", database)
	return Traffic{r.Int64("total_xact_count"), r.Float("total_wait_time") / 1e6, r.Float("total_xact_time") / 1e6}
}
