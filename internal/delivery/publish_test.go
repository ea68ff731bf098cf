package delivery

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A scribe makes up books as files, of values that a store could get wrong.
type scribe struct {
	*rand.Rand
	tables   map[string][][]string
	currency string
	areas    int
}

func (s *scribe) pick(values ...string) string { return values[s.IntN(len(values))] }

func (s *scribe) add(table string, cells ...string) { s.tables[table] = append(s.tables[table], cells) }

func (s *scribe) spell(name string) string { return s.pick(name, name, strings.ToUpper(name)) }

func (s *scribe) text() string {
	return s.pick("", "Turg", `\N`, `back\slash\`, "tab\tand\nline", `"quoted", {braced}`, "Почта 📦", `\.`, "<&>\u2028x", "'); drop table x; --")
}

func (s *scribe) money() string {
	return fmt.Sprint(s.IntN(40)) + map[string]string{"JPY": "0", "EUR": s.pick("", ".10", ".05"), "KWD": s.pick(".0050", ".25")}[s.currency]
}

// The days on which Tallinn's and Santiago's clocks change, the second at midnight.
var edges = []string{"2027-03-28", "2027-09-05"}

// periods never overlap.
func (s *scribe) periods() [][2]string {
	return [][][2]string{
		{{"", ""}}, {{"", ""}}, {{"", ""}},
		{{"0001-01-01", "9999-12-31"}},
		{{"", edges[0]}, {"2027-03-29", ""}},
		{{"1890-01-01", "2027-09-04"}, {edges[1], "2028-02-29T12:30:15+05:45"}},
	}[s.IntN(6)]
}

func (s *scribe) area(n int) string { return fmt.Sprint("Ärea\\", n) }

func (s *scribe) write(t *testing.T) string {
	s.currency, s.areas = s.pick("EUR", "JPY", "KWD"), []int{3, 20, 110}[s.IntN(3)]
	s.tables = map[string][][]string{}
	for table, columns := range map[string]string{
		"points":  "provider id lat lon area name address type country sends receives max_weight_lb max_girth_in max_value hours ö\\\"x",
		"tariffs": "provider tariff currency to_types volumetric_divisor_in_lb volumetric_over_cu_ft min_weight_oz max_sum_cm",
		"rates":   "provider tariff zone up_to_oz price extra_price",
		"fees":    "provider tariff name amount percent of min zone over_kg over_length_cm over_litres",
		"routes":  "provider tariff from_area to_area zone min_days max_days",
	} {
		s.add(table, strings.Fields("active_from active_until "+columns)...)
	}
	for _, provider := range []string{"kite", "hé\\ron"} {
		s.addPoints(provider)
		for _, name := range []string{"slow", "fast"} {
			s.addTariff(provider, name)
			s.addRoutes(provider, name)
		}
		for i := range s.IntN(5) {
			p := s.periods()[0]
			s.add("fees", p[0], p[1], s.spell(provider), s.pick("*", "SLOW"), fmt.Sprint(9-i, s.text()), s.pick("", "-")+s.money(), s.pick("", "1.234567", "-5"),
				s.pick("", "value", "subtotal"), s.pick("", "", "0", "-1", "2"), s.pick("", "", "A"), s.pick("", "0.5"), s.pick("", "10.5"), s.pick("", "0.75"))
		}
	}
	files := map[string]string{}
	for name, rows := range s.tables {
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		files[name+".csv"] = text.String()
	}
	return testenv.Folder(t, files)
}

func (s *scribe) addPoints(provider string) {
	for id := range 25 {
		for _, p := range s.periods() {
			s.add("points", p[0], p[1], s.spell(provider), fmt.Sprintf("%03d", id), fmt.Sprint(59+s.Float64()), s.pick(fmt.Sprint(s.Float64()-0.5), "0.00001"),
				s.pick("", s.spell(s.area(s.IntN(s.areas))), s.area(s.IntN(s.areas))), s.text(), s.text(), s.pick("", "Locker", "post office"), s.pick("", "EE"),
				s.pick("", "", "no"), s.pick("", "", "", "no"), s.pick("", "2204622", "44.1"), s.pick("", "108"), s.pick("", "", s.money()), s.text(), s.text())
		}
	}
	s.add("points", s.tables["points"][len(s.tables["points"])-1]...) // a repeat is only a warning
}

func (s *scribe) addTariff(provider, name string) {
	for _, p := range s.periods() {
		s.add("tariffs", p[0], p[1], s.spell(provider), s.spell(name), s.currency, s.pick("", "", "locker, post office"),
			s.pick("", "139", "166.5"), s.pick("", "1"), s.pick("", "0.5"), s.pick("", "150.25"))
	}
	for _, zone := range []string{"a", "b"} {
		for _, ounces := range []string{"15.99", "16", "70"} {
			for _, p := range s.periods() {
				s.add("rates", p[0], p[1], provider, s.spell(name), s.spell(zone), ounces, s.money(), s.pick("", s.money()))
			}
		}
	}
}

// addRoutes gives a few areas a route to all others, which makes a matrix of them if
// they are many; and those have more legs than a byte can number.
func (s *scribe) addRoutes(provider, name string) {
	s.add("routes", "", "", provider, name, "*", "*", "b", "1", "9")
	for from := range s.areas {
		for to := range s.areas + 1 {
			if from%8 != 0 && s.IntN(s.areas) > 1 {
				continue
			}
			for _, p := range s.periods() {
				s.add("routes", p[0], p[1], provider, name, s.spell(s.area(from)), s.area(to), s.pick("a", "B", "-"), "0", fmt.Sprint(s.IntN(60)))
			}
		}
	}
}

// questions are asked on each side of the edges of days.
func (s *scribe) questions(zone *time.Location) (paths []string) {
	for range 30 {
		day, _ := time.ParseInLocation(time.DateOnly, s.pick(edges...), zone)
		at := day.AddDate(0, 0, s.IntN(2)).Add(time.Duration(s.IntN(2)-1) * time.Second)
		query := fmt.Sprintf("?details=true&from_lat=%f&from_lon=0&radius_km=200&bbox=-1,58,1,61&weight_oz=%s&size_in=%s&value=%s&at=%s",
			59+s.Float64(), s.pick("15.99", "16", "16.01", "200"), s.pick("4x4x4", "12x12x13"), s.money(), at.UTC().Format(time.RFC3339))
		point := fmt.Sprintf("points/%s/%03d", url.PathEscape(s.pick("kite", "hé\\ron")), s.IntN(25))
		for _, route := range []string{"quotes", "clusters", point, point + "/explain"} {
			paths = append(paths, "/v1/delivery/"+route+query)
		}
	}
	return paths
}

func TestAPublishedBookAnswersAsItsFilesDo(t *testing.T) {
	url := testenv.Database(t)
	// Settings that would change how the server spells what it sends.
	testenv.SQL(t, url, `do $$ begin
		execute format('alter database %I set extra_float_digits = -3', current_database());
		execute format('alter database %I set bytea_output = escape', current_database());
	end $$`)
	db, prices := connect(t, url+"&timezone=Asia/Kathmandu&datestyle=German"), 0
	for seed := range uint64(8) {
		s := &scribe{Rand: rand.New(rand.NewPCG(seed, 0))}
		cfg := Config{Tariffs: config.Path(s.write(t))}
		if err := cfg.Timezone.UnmarshalText([]byte([]string{"UTC", "Europe/Tallinn", "America/Santiago", "Pacific/Kiritimati"}[seed%4])); err != nil {
			t.Fatal(err)
		}
		publishFrom(t, Publisher{db, cfg}, string(cfg.Tariffs))

		// The replicas' own time zone is UTC.
		dir := t.TempDir()
		want, loaded := newClient(t, cfg), start(t, dir, db, onPostgres)
		loaded.log.Await(t, "serving a version of the tariff book")
		restored := start(t, dir, db, onPostgres)
		if from := restored.log.Await(t, "serving a version of the tariff book")["from"]; from != "copy" {
			t.Fatalf("seed %d: the second start read from %v: %s", seed, from, &restored.log)
		}
		for _, got := range []*running{loaded, restored} {
			if a, b := want.Status().Summary, got.Status().Summary; *a != *b || len(tariff.Diff(want.Book(), got.Book())) > 0 {
				t.Fatalf("seed %d: %v became %v, with %v", seed, a, b, tariff.Diff(want.Book(), got.Book()))
			}
			for _, path := range s.questions(cfg.Timezone.Location()) {
				_, a := want.do(path, "")
				if _, b := got.do(path, ""); !bytes.Equal(a, b) {
					t.Fatalf("seed %d: %s\nfiles:     %s\npublished: %s", seed, path, a, b)
				}
				prices += bytes.Count(a, []byte(`"price_minor"`))
			}
			_ = got.Stop()
		}
		if view, routes := testenv.SQL(t, url, `select count(*) from evenkeel.delivery_live_routes`), len(s.tables["routes"])-1; view != fmt.Sprint(routes) {
			t.Fatalf("seed %d: the view has %s routes of %d", seed, view, routes)
		}
	}
	if widest := testenv.SQL(t, url, `select max(width) from evenkeel.delivery_matrices`); prices < 10_000 || widest != "2" {
		t.Errorf("only %d prices were compared, and matrices of width %q", prices, widest)
	}
}

func TestPostgresMustBeNamed(t *testing.T) {
	_, _, err := New("", nil, slog.New(slog.DiscardHandler)).Prepare(t.Context(), onPostgres, false)
	if err == nil || !strings.Contains(err.Error(), "add `postgres:") {
		t.Errorf("got %v", err)
	}
	_, _, err = newClient(t, Config{Tariffs: exampleBook}).Prepare(t.Context(), onPostgres, false)
	if err == nil || !strings.Contains(err.Error(), "store needs a restart") {
		t.Errorf("got %v", err)
	}
}
