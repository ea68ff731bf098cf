package tune

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/pool"
	"github.com/evenkeel-go/evenkeel/internal/pool/params"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// simulate tunes a server whose query takes a time that depends on how many run, and on when.
func simulate(t *testing.T, length time.Duration, cost func(running int, since time.Duration) time.Duration) (r *Result) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int64
		began := time.Now()
		target := load.Func("simulated", func(ctx context.Context, _ int64) load.Outcome {
			defer running.Add(-1)
			select {
			case <-time.After(cost(int(running.Add(1)), time.Since(began))):
				return load.Outcome{}
			case <-ctx.Done():
				return load.Outcome{Cause: load.Timeout}
			}
		})
		ctx, cancel := context.WithTimeout(t.Context(), length)
		defer cancel()
		r = &Result{}
		if err := r.sweep(ctx, target, func(int) {}, defaultSizes, &Options{Duration: 4 * time.Second, Timeout: time.Second}); err != nil {
			t.Fatal(err)
		}
		r.recommend()
		r.warn(1)
	})
	return r
}

// cores are shared evenly among queries of 10 ms.
func cores(n int) func(int, time.Duration) time.Duration {
	return func(running int, _ time.Duration) time.Duration {
		return 10 * time.Millisecond * time.Duration(max(running, n)) / time.Duration(n)
	}
}

func shown(t *testing.T, r *Result) string {
	var text strings.Builder
	r.WriteText(&text)
	if err := r.Page().Write(&strings.Builder{}); err != nil {
		t.Error(err)
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestFindsAKnownKnee(t *testing.T) {
	for _, tt := range []struct {
		name   string
		length time.Duration
		cost   func(int, time.Duration) time.Duration
		want   int
		says   string
	}{
		{"two cores", time.Hour, cores(2), 2, "it ran 200/s"},
		{"eight cores", time.Hour, cores(8), 8, "rose from 10 ms to 40 ms"},
		{"more cores than were tried", time.Hour, cores(50), 32, "largest pool that was tried"},
		{"a cache that warms all the while", time.Hour, func(running int, since time.Duration) time.Duration {
			return time.Duration(float64(cores(4)(running, 0)) / (1 + since.Seconds()/30))
		}, 4, "on the way up"},
		{"a query that always times out", time.Hour, func(int, time.Duration) time.Duration { return time.Minute }, 0, "raise --timeout"},
		{"an interrupt", 7 * time.Second, cores(2), 0, "interrupted"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := simulate(t, tt.length, tt.cost)
			if text := shown(t, r); r.Recommended != tt.want || !strings.Contains(text, tt.says) {
				t.Errorf("want %d and %q in: %s", tt.want, tt.says, text)
			}
		})
	}
}

func TestOpenTestCountsTheWaitForAConnection(t *testing.T) {
	r := simulate(t, time.Hour, cores(8))
	if small, enough := r.Sizes[1].Open, r.Sizes[3].Open; r.Rate != 560 || small.P99 < 900 || small.Failed == 0 || enough.P99 > 30 || enough.Failed > 0 {
		t.Errorf("at %v/s, a pool of 2 gave %+v, and one of 8 gave %+v", r.Rate, small, enough)
	}
}

func TestGoesPastTheKneeForAMuchShorterTail(t *testing.T) {
	for p99, want := range map[float64]int{19: 4, 80: 8} {
		r := &Result{Rate: 700, Sizes: []Size{
			{4, &Measure{Throughput: 950}, &Measure{Throughput: 700, P99: p99}},
			{8, &Measure{Throughput: 1000}, &Measure{Throughput: 700, P99: 10}},
		}}
		if r.recommend(); r.Recommended != want {
			t.Errorf("with a p99 of %v: %s", p99, r.Reason)
		}
	}
}

func tuneReal(t *testing.T, url, sql, tape string, sizes Sizes, duration time.Duration) (*Result, error) {
	t.Helper()
	opts := Options{Sizes: sizes, Duration: duration, Timeout: time.Minute}
	var err error
	if opts.Database, err = pool.ParseAddress(url); err != nil {
		t.Fatal(err)
	}
	if opts.Query, err = ReadQuery(strings.NewReader(sql)); err != nil {
		t.Fatal(err)
	}
	session, err := opts.Database.Connect(t.Context(), time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	err = opts.Query.Describe(t.Context(), session, time.Minute)
	if session.Close(); err != nil {
		return nil, err
	}
	if tape != "" {
		if opts.Tape, err = params.Read(strings.NewReader(tape), params.Wanted{Types: opts.Query.Types, Names: opts.Query.Names}); err != nil {
			t.Fatal(err)
		}
	}
	return Run(t.Context(), opts)
}

func TestWithRealServers(t *testing.T) {
	cluster := testenv.Postgres(t)
	bouncer := cluster.Bouncer(t, "default_pool_size=3", "max_client_conn=15")

	// Three queries can sleep at once, so 1 and 2 fall short, and 12 gains nothing on 6.
	t.Run("the knee of pgbouncer's pool", func(t *testing.T) {
		var r *Result
		for range 4 { // a busy machine can slow any one size
			var err error
			if r, err = tuneReal(t, bouncer.URL, "select pg_sleep(:s)", "s\n0.025\n", Sizes{1, 2, 6, 12, 40}, 400*time.Millisecond); err != nil {
				t.Fatal(err)
			} else if r.Recommended == 6 {
				break
			}
		}
		if text := shown(t, r); r.Recommended != 6 || !strings.Contains(text, "through a pooler") || !strings.Contains(text, "Pools of 40 were not tried") {
			t.Error(text)
		}
	})

	t.Run("room is left for others", func(t *testing.T) {
		testenv.SQL(t, cluster.URL, "create role few login password '"+cluster.Password+"' connection limit 6")
		r, err := tuneReal(t, strings.Replace(cluster.URL, "owner", "few", 1), "select 1 where false", "", nil, 40*time.Millisecond)
		if err != nil {
			t.Fatal(err)
		}
		if text := shown(t, r); !strings.Contains(text, "4, 8, 16, 32 were not tried: the CONNECTION LIMIT of role few") {
			t.Error(text)
		}
	})

	t.Run("faults", func(t *testing.T) {
		testenv.SQL(t, cluster.URL, "create table t (n int); insert into t values (1)")
		for _, tt := range []struct{ sql, tape, want string }{
			{"delete from t", "", "only a read-only query"},
			{"delete from t returning n", "", "cannot execute DELETE in a read-only transaction"},
			{"prepare p as select 1", "", "returns no rows"},
			{"select 1; delete from t", "", "several statements"},
			{"select 1\nfrom missing", "", `line 2: relation "missing" does not exist`},
			{"select $1::uuid", "id\nnone\n", "with line 2 of the tape: invalid input syntax for type uuid"},
		} {
			if _, err := tuneReal(t, bouncer.URL, tt.sql, tt.tape, Sizes{2}, time.Minute); err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("%s: got %v, want %q", tt.sql, err, tt.want)
			}
		}
		if rows := testenv.SQL(t, cluster.URL, "table t"); rows != "1" {
			t.Errorf("the table holds %q", rows)
		}
	})
}
