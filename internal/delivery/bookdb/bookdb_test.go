package bookdb

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/bookrows"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func open(t *testing.T, url string) *postgres.Pool {
	db, err := postgres.Open(postgres.Options{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

// bookOf has one point of that name, and routes enough for a matrix.
func bookOf(t *testing.T, name string) *tariff.Book {
	b, at := tariff.NewBuilder(time.UTC), tariff.Place{File: "test"}
	b.AddTariff(tariff.Tariff{Provider: "kite", Name: "slow", Currency: tariff.Currency{Code: "EUR", Decimals: 2}, Limits: tariff.NoLimits, Period: tariff.Always})
	b.AddPoint(tariff.Point{ID: "1", Name: name, Class: tariff.Class{Provider: "kite", Limits: tariff.NoLimits, Period: tariff.Always}})
	b.AddRate(tariff.Rate{Provider: "kite", Tariff: "slow", Zone: "A", UpTo: tariff.Pound, Price: 100, Period: tariff.Always})
	b.AddFee(tariff.Fee{Provider: "kite", Tariff: "*", Name: "fuel", Amount: 1, Period: tariff.Always})
	r := b.Routes(at, "kite", "slow")
	for to := range 301 {
		leg := tariff.Leg{Zone: "A", MaxDays: to, Period: tariff.Always}
		r.Add(at, r.Area(at, fmt.Sprint(to/300)), []tariff.Area{r.Area(at, fmt.Sprint(to))}, []tariff.Cell{r.Cell(at, leg)})
	}
	book := b.Build(0)
	if book == nil {
		t.Fatal(b.Faults)
	}
	return book
}

func publish(t *testing.T, db *postgres.Pool, keep int) {
	t.Helper()
	if _, err := Publish(t.Context(), db, Release{Book: bookOf(t, "any"), Keep: keep}); err != nil {
		t.Fatal(err)
	}
}

// kept gives such as "3 [2] 1", with the live one in brackets.
func kept(t *testing.T, db *postgres.Pool) string {
	versions, err := Versions(t.Context(), db)
	if err != nil {
		t.Fatal(err)
	}
	var numbers []string
	for _, v := range versions {
		numbers = append(numbers, fmt.Sprintf(map[bool]string{false: "%d", true: "[%d]"}[v.Live], v.Number))
	}
	return strings.Join(numbers, " ")
}

func TestRollbacksAndRetention(t *testing.T) {
	url := testenv.Database(t)
	db := open(t, url)
	if _, err := Rollback(t.Context(), db, 0); !errors.Is(err, ErrNoBook) || kept(t, db) != "" {
		t.Fatalf("got %v", err)
	}
	const add, back = -1, 0
	for i, step := range []struct {
		to          int64
		want, fault string
	}{
		{add, "[1]", ""},
		{back, "[1]", "no version was live before version 1"},
		{add, "[2] 1", ""},
		{add, "[3] 2 1", ""},
		{back, "3 [2] 1", ""},
		{back, "3 2 [1]", ""},
		{add, "[4] 3 2 1", ""},  // the one that was live is kept
		{back, "4 3 2 [1]", ""}, // and the two that were rolled back are passed over
		{3, "4 [3] 2 1", ""},
		{3, "4 [3] 2 1", ""},
		{9, "4 [3] 2 1", "those kept are 1, 2, 3, 4"},
		{add, "[5] 4 3", ""},
		{back, "5 4 [3]", ""},
		{back, "5 4 [3]", "to version 2: those kept are 3, 4, 5"},
	} {
		if step.to == add {
			publish(t, db, 3)
		} else if _, err := Rollback(t.Context(), db, step.to); (err != nil) != (step.fault != "") || err != nil && !strings.Contains(err.Error(), step.fault) {
			t.Fatalf("step %d: got %v, want %q", i, err, step.fault)
		}
		if got := kept(t, db); got != step.want {
			t.Fatalf("step %d: got %s, want %s", i, got, step.want)
		}
	}
	for _, table := range bookrows.Tables {
		if got := testenv.SQL(t, url, `select distinct version from `+nameOf(table)+` order by 1`); got != "3\n4\n5" {
			t.Errorf("%s holds the versions %q", table.Name, got)
		}
	}
}

func TestPublishesAtOnceTakeTurns(t *testing.T) {
	const n = 6
	url := testenv.Database(t)
	var publishers, reader sync.WaitGroup
	numbers, done := make([]int64, n), make(chan struct{})
	for i := range n {
		db, book := open(t, url), bookOf(t, fmt.Sprint(i))
		publishers.Go(func() {
			var saw int64
			s, err := Publish(t.Context(), db, Release{Book: book, Keep: 2, Allow: func(live Version) error {
				saw = live.Number
				return nil
			}})
			if numbers[i] = s.Number; err != nil || s.Book != book.ID() || saw != s.Number-1 || s.Replaced != saw {
				t.Errorf("got %+v, %v, after seeing version %d", s, err, saw)
			}
		})
	}
	// Load checks each book against its ID, so a mix of two would fail.
	db := open(t, url)
	reader.Go(func() {
		for {
			if _, _, err := Load(t.Context(), db); err != nil && !errors.Is(err, ErrNoBook) {
				t.Error(err)
			}
			select {
			case <-done:
				return
			case <-time.After(time.Millisecond):
			}
		}
	})
	publishers.Wait()
	close(done)
	reader.Wait()
	if slices.Sort(numbers); !slices.Equal(numbers, []int64{1, 2, 3, 4, 5, 6}) || kept(t, db) != "[6] 5" {
		t.Errorf("got %v, and kept %s", numbers, kept(t, db))
	}
}

func TestAPublishThatFailsLeavesNothing(t *testing.T) {
	url := testenv.Database(t)
	db := open(t, url)
	publish(t, db, 2)
	publish(t, db, 2)

	_, err := Publish(t.Context(), db, Release{Book: bookOf(t, "a\x00b"), Keep: 2})
	if err == nil || !strings.Contains(err.Error(), `points: name "a\x00b" has a character`) {
		t.Errorf("got %v", err)
	}
	testenv.SQL(t, url, `alter table evenkeel.delivery_routes add check (version < 3)`) // the last table
	if _, err := Publish(t.Context(), db, Release{Book: bookOf(t, "b"), Keep: 2}); postgres.Code(err) != "23514" {
		t.Errorf("got %v", err)
	}
	if points := testenv.SQL(t, url, `select count(*) from evenkeel.delivery_points`); kept(t, db) != "[2] 1" || points != "2" {
		t.Errorf("it kept %s, with %s points", kept(t, db), points)
	}
}

func TestTheViewReadsMatrices(t *testing.T) {
	url := testenv.Database(t)
	publish(t, open(t, url), 2)
	got := testenv.SQL(t, url, `
		select count(*), count(*) filter (where to_area = max_days::text and from_area = (max_days / 300)::text and zone = 'A'),
			(select width from evenkeel.delivery_matrices), (select count(*) from evenkeel.delivery_routes)
		from evenkeel.delivery_live_routes`)
	if got != "301|301|2|1" {
		t.Errorf("got %s", got)
	}
}

func TestVersionOneOpens(t *testing.T) {
	dump, err := os.ReadFile("testdata/v1.sql")
	if err != nil {
		t.Fatal(err)
	}
	url := testenv.Database(t)
	testenv.SQL(t, url, string(dump))
	db := open(t, url)
	if _, book, err := Load(t.Context(), db); err != nil || book.ID() != "9cbd93d9" || book.Counts() != bookOf(t, "any").Counts() {
		t.Fatal(book, err)
	}
	if publish(t, db, 2); kept(t, db) != "[2] 1" {
		t.Errorf("kept %s", kept(t, db))
	}
}
