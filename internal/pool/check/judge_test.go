package check

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/pool"
)

// expect fails unless the finding has that status, and each part somewhere in its words.
func expect(t *testing.T, findings []Finding, check string, status Status, parts ...string) {
	t.Helper()
	i := slices.IndexFunc(findings, func(f Finding) bool { return f.Check == check })
	if i < 0 {
		t.Errorf("no %s among %+v", check, findings)
		return
	}
	f := findings[i]
	words := f.Summary + " " + strings.Join(f.Evidence, " ") + " " + f.Mend
	if f.Status != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(words, part) }) || status != OK && f.Mend == "" {
		t.Errorf("%s: want %s and %q; got %s: %s", check, status, parts, f.Status, words)
	}
}

func TestJudgements(t *testing.T) {
	const mib = 1 << 20
	direct := func(f *Facts, _ *Options) { f.Bouncer = nil }
	for _, tt := range []struct {
		check          string
		replicas, size int
		change         func(*Facts, *Options)
		status         Status
		says           string
	}{
		{"service_pools", 4, 5, nil, OK, "20 of 20"},
		{"service_pools", 3, 7, nil, Failed, "at most 6"},
		{"service_pools", 21, 1, nil, Failed, "fewer replicas"},
		{"service_pools", 3, 0, nil, Unexamined, "6 for each of 3"},
		{"service_pools", 3, 7, func(f *Facts, _ *Options) { f.Bouncer.Pool.Reserve = 5 }, Failed, "21 against 20"},
		{"service_pools", 3, 7, func(f *Facts, _ *Options) { f.Bouncer.Pool.Mode = "session" }, Failed, "until another logs out"},
		{"service_pools", 2, 5, func(f *Facts, _ *Options) { f.Bouncer.Pool.DatabaseLimit = 8 }, Failed, "raise max_db_connections"},
		{"service_pools", 2, 5, func(f *Facts, _ *Options) { f.Bouncer.Pool.UserLimit = 9 }, Failed, "raise max_user_connections"},
		{"service_pools", 7, 10, direct, OK, "70 of 87"},
		{"service_pools", 8, 10, direct, Warning, "rolling restart"},
		{"service_pools", 9, 10, direct, Warning, "other clients"},
		{"service_pools", 10, 10, direct, Failed, "100 against 97"},
		{"pgbouncer_clients", 11, 10, nil, Failed, "max_client_conn"},
		{"pgbouncer_clients", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.ClientLimits[0].Used = 85 }, Warning, "85"},
		{"pgbouncer_pools", 0, 0, nil, OK, "20 of 97"},
		{"pgbouncer_pools", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Pool.Reserve = 80 }, Failed, "100 against 97"},
		{"pgbouncer_pools", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Version, f.Bouncer.Pool.Size = "1.24.0", 0 }, Failed, "unbounded"},
		{"pgbouncer_pools", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Version, f.Bouncer.Pool.Size = "1.23.1", 0 }, Failed, "room for no connection"},
		{"pgbouncer_pools", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Version, f.Bouncer.Others = "1.18.0", []Pool{{Database: "b"}} }, OK, "20 of 97"},
		{"pgbouncer_pools", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Pool.Size, f.Bouncer.Pool.DatabaseLimit = 0, 30 }, OK, "30 of 97"},
		{"pgbouncer_pools", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Others = []Pool{{Database: "b", Size: 80}} }, Warning, "100 against 97"},
		{"pgbouncer_pools", 0, 0, func(f *Facts, _ *Options) {
			f.Bouncer.Pool.UserLimit, f.Bouncer.Others = 90, []Pool{{Database: "b", User: "app", Size: 80, UserLimit: 90}}
		}, OK, "90 of 97"},
		{"pgbouncer", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Pool.Paused = true }, Failed, "RESUME shop"},
		{"connections", 0, 0, func(f *Facts, _ *Options) { f.Server.Limits[0].Used = 95 }, Failed, "95"},
		{"waiting_clients", 0, 0, nil, OK, ""},
		{"waiting_clients", 0, 0, direct, Unexamined, "--pgbouncer"},
		{"waiting_clients", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Waits = Waits{Looks: 10, LooksWithQueue: 1, MostWaiting: 2} }, Warning, "now and then"},
		{"waiting_clients", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Waits = Waits{Looks: 10, LooksWithQueue: 6, MostWaiting: 2} }, Failed, "6 of 10"},
		{"waiting_clients", 0, 0, func(f *Facts, _ *Options) { f.Bouncer.Waits.Ever = Traffic{1000, 5, 10} }, Warning, "waited 5 ms and took 10 ms"},
		{"waiting_clients", 0, 0, func(f *Facts, _ *Options) {
			f.Server, f.Bouncer.Pool.Servers, f.Bouncer.Waits = nil, 0, Waits{Looks: 10, LooksWithQueue: 6, MostWaiting: 2}
		}, Failed, "Bring that back"},
		{"idle_in_transaction", 0, 0, func(f *Facts, _ *Options) { f.Activity.Idle = []Session{{PID: 7, Seconds: 2}} }, Warning, "pid 7"},
		{"idle_in_transaction", 0, 0, func(f *Facts, _ *Options) { f.Activity.Idle = []Session{{PID: 7, Seconds: 90}} }, Failed, "1m30s"},
		{"memory", 0, 0, nil, OK, "in shared_buffers"},
		{"memory", 0, 0, func(f *Facts, _ *Options) { f.Storage.Tables = 500 * mib }, OK, "system's cache"},
		{"memory", 0, 0, func(f *Facts, _ *Options) { f.Storage.Tables, f.Storage.CacheIsDefault = 500*mib, true }, Warning, "never set"},
		{"memory", 0, 0, func(f *Facts, o *Options) { f.Storage.Tables, o.Memory = 500*mib, 200*mib }, Warning, "indexes alone would"},
		{"memory", 0, 0, func(f *Facts, _ *Options) { f.Storage.Tables, f.Storage.Reads = 5000*mib, 1e6 }, Failed, "often read"},
	} {
		facts := &Facts{
			Server:   &pool.Server{Limits: []pool.Limit{{Name: "max_connections", Most: 97, Used: 15}}, Own: 5},
			Activity: &Activity{},
			Storage:  &Storage{Tables: 50 * mib, Indexes: 20 * mib, SharedBuffers: 128 * mib, EffectiveCache: 1024 * mib, Hits: 1e6},
			Bouncer: &Bouncer{
				Pool:         Pool{Database: "shop", User: "app", Mode: "transaction", Size: 20, SizeSetting: "default_pool_size"},
				ClientLimits: []pool.Limit{{Name: "max_client_conn", Most: 100}},
			},
		}
		opts := &Options{Replicas: tt.replicas, PoolSize: tt.size, MaxIdle: 5 * time.Second}
		if tt.change != nil {
			tt.change(facts, opts)
		}
		expect(t, judge(facts, opts), tt.check, tt.status, tt.says)
	}
}

// Version 1.24 renamed reserve_pool, and gave users sizes and limits of their own.
func TestSettingsAreLayeredInEveryVersion(t *testing.T) {
	entry := pool.Row{"name": "web", "database": "shop", "host": "db", "port": "1", "force_user": "app", "pool_size": "30", "pool_mode": "transaction"}
	for _, tt := range []struct {
		entry, user pool.Row
		want        Pool
	}{
		{pool.Row{"reserve_pool": "3"}, pool.Row{}, Pool{Mode: "transaction", Size: 30, SizeSetting: "pool_size of database web", Reserve: 3, UserLimit: 50}},
		{pool.Row{"reserve_pool_size": "3", "max_connections": "9"}, pool.Row{"pool_size": "7", "pool_mode": "session", "max_user_connections": "8"},
			Pool{Mode: "session", Size: 7, SizeSetting: "pool_size of user app", Reserve: 3, DatabaseLimit: 9, UserLimit: 8}},
	} {
		maps.Copy(tt.entry, entry)
		tt.user["name"], tt.want.Database, tt.want.User = "app", "web", "app"
		lists := map[string][]pool.Row{
			"config": {{"key": "default_pool_size", "value": "20"}, {"key": "reserve_pool_timeout", "value": "5"}, {"key": "max_user_connections", "value": "50"}},
			"users":  {tt.user},
			"databases": {
				{"name": "shop", "database": "shop", "host": "standby", "port": "2"}, tt.entry,
				{"name": "mail", "database": "mail", "host": "db", "port": "1", "pool_size": "4"},
			},
		}
		c := &console{show: func(list string) ([]pool.Row, error) { return lists[list], nil }}
		b := c.settings(service{database: "shop", port: 1, user: "login"})
		if b.Pool != tt.want || len(b.Others) != 1 || b.Others[0].Database != "mail" {
			t.Errorf("got %+v, want %+v", b, tt.want)
		}
	}
}

func TestQueriesShowNoPassword(t *testing.T) {
	for query, want := range map[string]string{
		"ALTER ROLE a PASSWORD $$x$$":       "ALTER ROLE a PASSWORD…",
		"select dblink('postgres://u:x@h')": "select dblink('postgres://u:…",
		"select 'http://h/a'":               "select 'http://h/a'",
	} {
		if got := withoutPasswords(query); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
