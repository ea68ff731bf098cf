package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/pool"
)

// unbounded stands for a limit of none, and can be added up.
const unbounded = math.MaxInt32 / 4096

func orUnbounded(limit int) int {
	if limit <= 0 {
		return unbounded
	}
	return limit
}

// room returns how many server connections a pool has without waiting for its reserve.
func (p *Pool) room() pool.Limit {
	return tightest(0, []pool.Limit{
		{Name: p.SizeSetting, Most: orUnbounded(p.Size)},
		{Name: "max_db_connections", Most: orUnbounded(p.DatabaseLimit)},
		{Name: "max_user_connections", Most: orUnbounded(p.UserLimit)},
	})
}

// isShut reports whether a pool has a size of 0 that pgbouncer takes at its word. Only
// from 1.24 on does that mean no limit.
func (b *Bouncer) isShut(p Pool) bool {
	var major, minor int
	_, err := fmt.Sscanf(b.Version, "%d.%d", &major, &minor)
	return p.Size == 0 && err == nil && major == 1 && minor < 24
}

// most returns how many server connections some pools can open together.
func most(pools ...Pool) int {
	byDatabase, byUser := map[string]int{}, map[string]int{}
	for _, p := range pools {
		n := min(orUnbounded(p.Size)+p.Reserve, orUnbounded(p.DatabaseLimit), orUnbounded(p.UserLimit))
		byDatabase[p.Database] = min(byDatabase[p.Database]+n, orUnbounded(p.DatabaseLimit))
		byUser[p.User] = min(byUser[p.User]+n, orUnbounded(p.UserLimit))
	}
	sum := func(counts map[string]int) (total int) {
		for _, n := range counts {
			total = min(total+n, unbounded)
		}
		return total
	}
	return min(sum(byDatabase), sum(byUser))
}

// left returns how much of a limit others leave to a service that holds own of it now.
func left(l pool.Limit, own int) int { return l.Most - max(l.Used-own, 0) }

func tightest(own int, limits []pool.Limit) pool.Limit {
	return slices.MinFunc(limits, func(a, b pool.Limit) int { return left(a, own) - left(b, own) })
}

func (o *Options) replicas() int { return max(o.Replicas, 1) }
func (o *Options) demand() int   { return o.replicas() * o.PoolSize }

func (o *Options) describeDemand() string {
	return fmt.Sprintf("%s × %s = %d", count(o.replicas(), "replica"), count(o.PoolSize, "connection"), o.demand())
}

// shrink says how to bring the service's pools within room.
func shrink(room, replicas int) string {
	if room < replicas {
		return "Run fewer replicas"
	}
	return fmt.Sprintf("Give each replica a pool of at most %d", room/replicas)
}

func judgeServicePools(facts *Facts, opts *Options) *Finding {
	switch {
	case facts.Bouncer != nil && facts.Bouncer.isShut(facts.Bouncer.Pool):
		return nil // judgeBouncerPools fails it
	case facts.Bouncer != nil:
		return servicePoolsInBouncer(&facts.Bouncer.Pool, opts)
	case facts.pooled() || facts.Server == nil:
		return nil // judgeConsoleAccess or judgeServerAccess says why
	case opts.PoolSize == 0:
		limit := tightest(facts.Server.Own, facts.Server.Limits)
		return unknownPools(left(limit, facts.Server.Own), limit.Name, opts)
	}
	return withinLimits(facts.Server.Limits, facts.Server.Own, "PostgreSQL", opts)
}

func unknownPools(room int, setting string, opts *Options) *Finding {
	f := new(Finding).say(Unexamined, "Whether the service's pools fit depends on their size, which was not given.").
		mend("Give --replicas and --pool-size.")
	if room < unbounded {
		f.show("%s leaves room for %s", setting, count(room, "connection"))
	}
	if room < unbounded && opts.Replicas > 0 {
		f.show("that is %d for each of %s", room/opts.Replicas, count(opts.Replicas, "replica"))
	}
	return f
}

func servicePoolsInBouncer(p *Pool, opts *Options) *Finding {
	room := p.room()
	if room.Most == unbounded {
		return nil // judgeBouncerPools fails it
	}
	f := new(Finding)
	if opts.PoolSize == 0 {
		f = unknownPools(room.Most, room.Name, opts)
	} else {
		f.show("%s", opts.describeDemand()).show("%s is %d", room.Name, room.Most)
	}
	f.show("the pool of %s as %s is in %s mode, and has %s and %s now",
		p.Database, p.User, p.Mode, count(p.Clients, "client"), count(p.Servers, "server connection"))
	switch {
	case opts.PoolSize == 0:
		return f
	case opts.demand() <= room.Most:
		return f.say(OK, "The service's pools fit in pgbouncer's: %d of %d.", opts.demand(), room.Most)
	case p.Mode == "session":
		return f.say(Failed, "The service's pools do not fit in pgbouncer's: %d against %d. In session mode, the clients left over wait until another logs out.", opts.demand(), room.Most).
			mend("%s, or raise %s to %d.", shrink(room.Most, opts.replicas()), room.Name, opts.demand())
	}
	return f.say(Failed, "The service's pools do not fit in pgbouncer's: %d against %d. Under load the rest queue in pgbouncer, which costs throughput, and where no deadline of the service's reaches them.", opts.demand(), room.Most).
		mend("%s, or raise %s to %d if \"evenkeel pool tune\" shows that PostgreSQL gains from it.", shrink(room.Most, opts.replicas()), room.Name, opts.demand())
}

// withinLimits holds the service's pools to limits past which a login is refused.
func withinLimits(limits []pool.Limit, own int, whose string, opts *Options) *Finding {
	demand := opts.demand()
	limit := tightest(own, limits)
	if i := slices.IndexFunc(limits, func(l pool.Limit) bool { return demand > l.Most }); i >= 0 && demand <= limit.Most {
		limit = limits[i]
	}
	room := left(limit, own)
	f := new(Finding).show("%s", opts.describeDemand()).show("%s allows %d, of which others hold %d", limit.Name, limit.Most, limit.Most-room)
	switch {
	case demand > limit.Most:
		f.say(Failed, "The service's pools do not fit in what %s allows: %d against %d. Under load, logins will be refused.", whose, demand, limit.Most)
	case demand > room:
		f.say(Warning, "The service's pools do not fit beside the other clients that %s has now: %d against %d.", whose, demand, room)
	case demand+opts.PoolSize > room:
		f.say(Warning, "The service's pools fit in what %s allows, but not with the extra replica of a rolling restart: %d against %d.", whose, demand+opts.PoolSize, room)
	default:
		return f.say(OK, "The service's pools fit in what %s allows: %d of %d.", whose, demand, room)
	}
	return f.mend("%s, which leaves room for one more during a restart, or raise the limit.", shrink(room, opts.replicas()+1))
}

func judgeClientLimits(facts *Facts, opts *Options) *Finding {
	b := facts.Bouncer
	if b == nil || len(b.ClientLimits) == 0 {
		return nil
	}
	f := inUse(b.ClientLimits, "pgbouncer's client connections")
	if f.Status == OK && opts.PoolSize > 0 {
		return withinLimits(b.ClientLimits, b.Pool.Clients, "pgbouncer", opts)
	}
	return f
}

func judgeBouncerPools(facts *Facts, _ *Options) *Finding {
	if facts.Bouncer == nil {
		return nil
	}
	p, f := facts.Bouncer.Pool, new(Finding)
	const setSize = "Set it to the size that \"evenkeel pool tune\" recommends."
	if facts.Bouncer.isShut(p) {
		return f.say(Failed, "pgbouncer's pool has room for no connection, so its clients wait.").
			show("%s is 0, which means no limit only from pgbouncer 1.24 on", p.SizeSetting).mend(setSize)
	}
	pools := slices.DeleteFunc(append([]Pool{p}, facts.Bouncer.Others...), facts.Bouncer.isShut)
	own, all := most(p), most(pools...)
	if own == unbounded {
		return f.say(Failed, "pgbouncer's pool is unbounded, so a slow moment opens connections until PostgreSQL refuses them.").
			show("%s is 0", p.SizeSetting).mend(setSize)
	}
	if facts.Server == nil {
		return nil
	}
	for _, p := range pools[:min(len(pools), mostShown)] {
		f.show("%s as %s may open %s: %s is %d, with a reserve of %d", p.Database, cmp.Or(p.User, "its first user"), bound(most(p)), p.SizeSetting, p.Size, p.Reserve)
	}
	f.showRest(len(pools))
	server := facts.Server.Limits[0]
	limit := slices.MinFunc(facts.Server.Limits, func(a, b pool.Limit) int { return a.Most - b.Most })
	switch {
	case own > limit.Most:
		return f.say(Failed, "pgbouncer's pool does not fit in what PostgreSQL allows: %d against %d. Under load, its logins will be refused.", own, limit.Most).
			show("%s allows %d", limit.Name, limit.Most).mend("Lower %s, or set max_db_connections, to %d at most; or raise the limit.", p.SizeSetting, limit.Most)
	case all > server.Most:
		return f.say(Warning, "pgbouncer's %d pools for this server do not fit if all are busy at once: %s against %d.", len(pools), bound(all), server.Most).
			show("%s allows %d", server.Name, server.Most).mend("Set max_db_connections for each database, so that they add up to %d at most.", server.Most)
	}
	return f.say(OK, "pgbouncer's pools fit in what PostgreSQL allows: %d of %d.", all, server.Most)
}

func bound(n int) string {
	if n >= unbounded {
		return "any number"
	}
	return fmt.Sprint(n)
}

func judgeConnections(facts *Facts, _ *Options) *Finding {
	if facts.Server == nil {
		return nil
	}
	return inUse(facts.Server.Limits, "PostgreSQL's connections")
}

func inUse(limits []pool.Limit, what string) *Finding {
	const nearly, full = 0.8, 0.95
	share := func(l pool.Limit) float64 { return float64(l.Used) / float64(max(l.Most, 1)) }
	limit := limits[0]
	for _, l := range limits {
		if share(l) > share(limit) {
			limit = l
		}
	}
	f := new(Finding).say(OK, "%d of %s are in use, of the %d that %s allows.", limit.Used, what, limit.Most, limit.Name)
	if share(limit) < nearly {
		return f
	}
	if f.Status = Warning; share(limit) >= full || limit.Used+1 >= limit.Most { // this check took the last
		f.Status = Failed
	}
	return f.mend("Make the clients' pools smaller, or raise the limit, before logins are refused.")
}
