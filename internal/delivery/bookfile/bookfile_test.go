package bookfile

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// files are a book's, by name. An empty one is left out.
type files map[string]string

var clean = files{
	"points.csv": `provider,id,lat,lon,area,name,type,sends,max_weight_kg,hours
kite,007,59.437,24.745,Север,Почта,locker,yes,20,9-18
kite,008,58.38,26.72,Юг,Рынок,office,no,,
`,
	"tariffs.csv": `provider,tariff,currency,to_types,volumetric_divisor,active_from
kite,standard,EUR,locker office,5000,2026-01-31
`,
	"routes.csv": `provider,tariff,from_area,to_area,zone,min_days,max_days
kite,standard,Север,Север,A,1,1
kite,standard,Север,Юг,B,2,4
kite,standard,Юг,Север,-,,
kite,standard,*,*,B,2,4
`,
	"rates.csv": `provider,tariff,zone,up_to_kg,price,extra_price,extra_step_kg
kite,standard,A,0.45359237,2.50,,
kite,standard,A,5,3.49,0.40,0.5
kite,standard,B,0.45359237,4,,
kite,standard,B,5,1200.50,0.90,0.5
`,
	"fees.csv": `provider,tariff,name,percent,of,min
kite,*,insurance,1.5,value,0.20
`,
}

func (f files) with(changes files) files {
	f = maps.Clone(f)
	maps.Copy(f, changes)
	return f
}

// edit replaces the first of old in one file.
func (f files) edit(name, old, replacement string) files {
	if !strings.Contains(f[name], old) {
		panic(name + " lacks " + old)
	}
	return f.with(files{name: strings.Replace(f[name], old, replacement, 1)})
}

func (f files) each(change func(string) string) files {
	changed := files{}
	for name, text := range f {
		changed[name] = change(text)
	}
	return changed
}

func (f files) write(t testing.TB) string {
	dir := filepath.Join(t.TempDir(), "book")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range f {
		if text == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustLoad(t *testing.T, path string, zone *time.Location) *tariff.Book {
	t.Helper()
	book, report, err := Load(t.Context(), path, Options{Timezone: zone})
	if err != nil || report.WarningCount > 0 {
		t.Fatalf("error %v, report %+v", err, report)
	}
	return book
}

func expectClean(t *testing.T, path string) {
	t.Helper()
	want, got := mustLoad(t, clean.write(t), time.UTC), mustLoad(t, path, time.UTC)
	if got.ID() != want.ID() || got.Counts() != want.Counts() {
		t.Errorf("book %s %+v differs from the clean %s %+v: %+v", got.ID(), got.Counts(), want.ID(), want.Counts(), tariff.Diff(want, got))
	}
}

func encode(e encoding.Encoding) func(string) string {
	return func(text string) string {
		encoded, err := e.NewEncoder().String(text)
		if err != nil {
			panic(err)
		}
		return encoded
	}
}

func TestReadsTheCleanBook(t *testing.T) {
	book := mustLoad(t, clean.write(t), time.UTC)
	// The id is held, since replicas of different releases must agree on it.
	if want := (tariff.Counts{Points: 2, Tariffs: 1, Routes: 4, Rates: 4, Fees: 1}); book.Counts() != want || book.ID() != "6a981c14" {
		t.Errorf("book %s has %+v", book.ID(), book.Counts())
	}
	id, _, ok := book.Find("KITE", "007", 0)
	p := book.Point(id)
	if !ok || p.Name != "Почта" || p.Area != "Север" || p.Position != (tariff.Position{Lat: 59.437, Lon: 24.745}) ||
		p.Limits.MaxWeight != 20*tariff.Kilogram || p.Extra.String() != "hours 9-18" || p.Place.String() != "points.csv line 2" {
		t.Errorf("point 007 is %+v", p)
	}
}

func TestEverySpellingGivesTheSameBook(t *testing.T) {
	european := strings.NewReplacer(",", ";", ".", ",", "2026-01-31", "31.01.2026").Replace
	for name, book := range map[string]files{
		"semicolons and decimal commas": clean.each(european),
		"Windows-1251":                  clean.each(european).each(encode(charmap.Windows1251)),
		"UTF-16 with tabs":              clean.each(strings.NewReplacer(",", "\t", "\n", "\r\n").Replace).each(encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))),
		"title, gaps and a comment":     clean.each(func(s string) string { return "Prices for 2026\n\n" + s + ",,,\n# the end\n" }),
		"names in any case":             clean.edit("routes.csv", "kite,standard,Север,Юг,B", " ＫITE ,Standard, СЕВЕР,юг ,b"),
		"headings as people write them": clean.edit("points.csv", "provider,id,lat,lon", "Provider,ID,Latitude,Longitude").edit("points.csv", "max_weight_kg", "Max weight (kg)"),
		"file names in any case":        clean.with(files{"rates.csv": "", "Rates.TSV": strings.ReplaceAll(clean["rates.csv"], ",", "\t")}),
		"a list of types with commas":   clean.edit("tariffs.csv", "locker office", `"Office, locker"`),
		"a month's name":                clean.edit("tariffs.csv", "2026-01-31", "31 Jan 2026"),
		"formatted numbers": clean.edit("rates.csv", "1200.50", `"€1,200.50"`).edit("fees.csv", "1.5", "1.5%").
			edit("points.csv", ",20,", ",20000 g,").edit("points.csv", "59.437", "59.437°N"),
		"a pound in a cell":    clean.edit("rates.csv", "0.45359237", "1 lb").edit("rates.csv", "0.45359237", "16 oz"),
		"a column of pounds":   clean.with(files{"rates.csv": strings.NewReplacer("up_to_kg", "up_to_lb", "0.45359237", "1", ",5,", ",5 kg,").Replace(clean["rates.csv"])}),
		"a declared separator": clean.edit("rates.csv", "1200.50", `"1,200.50"`).edit("rates.csv", ",4,", ",4.000,").with(files{"book.yaml": "files: [{file: rates.csv, decimal: point}]"}),
		"a matrix": clean.with(files{"routes.csv": `provider,tariff,from_area,Север,Юг,*
kite,standard,Север,A 1,B (2–4),
kite,standard,Юг,-,,
kite,standard,*,,,B/2-4
`}),
		"a grid": clean.with(files{"rates.csv": `provider,tariff,up_to_kg,A,B
kite,standard,up to 1 lb,2.50,4
kite,standard,5,3.49,1200.50
kite,standard,each additional 500 g,0.40,0.90
`}),
		"a grid of bands, heaviest first": clean.with(files{"rates.csv": `provider,tariff,up_to_kg,A,B
kite,standard,0.5–5 kg,3.49,1200.50
kite,standard,0-1 lb,2.50,4
kite,standard,+0.5,0.40,0.90
`}),
		"a comma at the end of each row": clean.with(files{"routes.csv": strings.Replace(strings.ReplaceAll(clean["routes.csv"], "\n", ",\n"), ",\n", "\n", 1)}),
		"a carrier's own files": clean.with(files{
			"points.csv": "", "routes.csv": "", "rates.csv": "",
			"pvz.csv":    "Список пунктов\n№;Широта;Долгота;Город;Название;Тип;Приём;Вес, кг;hours;Заметка\n007;59,437;24,745;Север;Почта;locker;да;20;9-18;x\n008;58,38;26,72;Юг;Рынок;office;нет;;;y\n",
			"zones.csv":  "Zone chart\n,Север,South,*\nСевер,A,B,\nЮг,—,,\n*,,,B\n",
			"prices.csv": "Standard,Zone\nWeight (lbs),Zone A,Zone B\n1,2.50,4\n5 kg,3.49,1200.50\n+0.5 kg,0.40,0.90\n",
			"book.yaml": `version: 1
files:
  - file: pvz.csv
    table: points
    set: {provider: kite}
    columns: {№: id, Широта: lat, Долгота: lon, Город: area, Название: name, Тип: type, Приём: sends, "Вес, кг": max_weight_kg, Заметка: "-"}
  - file: zones.csv
    table: routes
    layout: matrix
    set: {provider: kite, tariff: standard}
    columns: {South: Юг}
    days: {A: 1, B: 2-4}
  - file: prices.csv
    table: rates
    layout: grid
    set: {provider: kite, tariff: standard}
    columns: {Zone A: A, Zone B: B}
`,
		}),
	} {
		t.Run(name, func(t *testing.T) { expectClean(t, book.write(t)) })
	}
}

func cleanWorkbook(t *testing.T) *excelize.File {
	w := excelize.NewFile()
	for name, text := range clean {
		sheet := strings.ToUpper(strings.TrimSuffix(name, ".csv"))
		_, err := w.NewSheet(sheet)
		for i, line := range strings.Split(text, "\n") {
			at, _ := excelize.CoordinatesToCellName(1, i+3)
			err = errors.Join(err, w.SetSheetRow(sheet, at, new(strings.Split(line, ","))))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func TestReadsAWorkbook(t *testing.T) {
	w, dir := cleanWorkbook(t), t.TempDir()
	path := filepath.Join(dir, "prices.xlsx")
	if err := errors.Join(
		w.SetCellValue("RATES", "E5", 3.4900000000000002),
		w.SetCellValue("POINTS", "C4", 59.437),
		w.SetCellValue("TARIFFS", "F4", time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)),
		w.SaveAs(path),
	); err != nil {
		t.Fatal(err)
	}
	expectClean(t, path)
	expectClean(t, dir)
}

func TestAWholeBookMayBeNamedLikeOneTable(t *testing.T) {
	dir := t.TempDir()
	if err := cleanWorkbook(t).SaveAs(filepath.Join(dir, "Tariffs.xlsx")); err != nil {
		t.Fatal(err)
	}
	expectClean(t, dir)
}

func TestTheDefaultStepOfPoundsIsAPound(t *testing.T) {
	step := func(text string) string {
		return mustLoad(t, clean.edit("rates.csv", "A,5,3.49,0.40,0.5", "A,5 lb,3.49,0.40,"+text).write(t), time.UTC).ID()
	}
	if step("") != step("1 lb") {
		t.Error("an empty step after 5 lb is not 1 lb")
	}
}

func TestADateCoversItsWholeDayInTheTimezone(t *testing.T) {
	for _, c := range []struct{ zone, from, until, first, last string }{
		{"UTC", "2027-01-01", "2027-01-31", "2027-01-01T00:00:00Z", "2027-01-31T23:59:59Z"},
		{"Europe/Tallinn", "2027-03-28", "2027-03-28", "2027-03-27T22:00:00Z", "2027-03-28T20:59:59Z"},   // 23 hours
		{"America/Santiago", "2026-04-04", "2026-04-04", "2026-04-04T03:00:00Z", "2026-04-05T03:59:59Z"}, // 23:59 twice
		{"America/Santiago", "2026-09-05", "2026-09-05", "2026-09-05T04:00:00Z", "2026-09-06T03:59:59Z"}, // no midnight after it
		{"Asia/Tokyo", "2027-01-01 09:00", "2027-01-02T00:00:00Z", "2027-01-01T00:00:00Z", "2027-01-02T00:00:00Z"},
		{"UTC", "2027-01-01", "9999-12-31", "2027-01-01T00:00:00Z", "9999-12-31T23:59:59Z"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		points := "provider,id,lat,lon,area,type,active_from,active_until\nkite,1,59,24,Север,locker," + c.from + "," + c.until + "\nkite,2,59,24,Север,office,,\n"
		book := mustLoad(t, clean.with(files{"points.csv": points}).write(t), zone)
		id, _, _ := book.Find("kite", "1", 0)
		format := func(i tariff.Instant) string { return time.Unix(int64(i), 0).UTC().Format(time.RFC3339) }
		if p := book.Point(id).Period; format(p.From) != c.first || format(p.Until) != c.last {
			t.Errorf("%+v: from %s until %s", c, format(p.From), format(p.Until))
		}
	}
}

func TestRefusesFilesThatChange(t *testing.T) {
	for name, change := range map[string]func(dir string) error{
		"written": func(dir string) error { return os.WriteFile(filepath.Join(dir, "rates.csv"), []byte("x"), 0o644) },
		"removed": func(dir string) error { return os.Remove(filepath.Join(dir, "fees.csv")) },
		"added":   func(dir string) error { return os.WriteFile(filepath.Join(dir, "book.yaml"), nil, 0o644) },
		"replaced by one of the same size and time": func(dir string) error {
			path := filepath.Join(dir, "fees.csv")
			info, _ := os.Stat(path)
			return errors.Join(os.WriteFile(path+"~", make([]byte, info.Size()), 0o644),
				os.Chtimes(path+"~", info.ModTime(), info.ModTime()), os.Rename(path+"~", path))
		},
	} {
		dir := clean.write(t)
		watched, err := watch(dir)
		if err := errors.Join(err, watched.confirm(t.Context(), 0), change(dir)); err != nil {
			t.Fatal(err)
		}
		if err := watched.confirm(t.Context(), 0); !errors.Is(err, errChanged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	names := []string{"points.csv", "tariffs.csv", "routes.csv", "rates.csv", "fees.csv", "book.yaml"}
	for i, name := range names {
		f.Add(uint8(i), clean[name])
	}
	f.Add(uint8(2), "provider,tariff,from_area,Север,*\nkite,standard,*,A 1-2,-\nkite,standard,*,A 1-2,B 3\n")
	f.Add(uint8(3), "provider,tariff,up_to_lb,A,B\nkite,standard,1,2,3\nkite,standard,+1,2,3\n")
	f.Add(uint8(5), "files: [{file: routes.csv, layout: matrix, days: {A: 1}, set: {tariff: x}, columns: {zone: '-'}}]")
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		book, report, err := Load(t.Context(), clean.with(files{names[int(which)%len(names)]: text}).write(t), Options{Timezone: time.UTC})
		if (book == nil) != (err != nil) || (book == nil) != (report.FaultCount > 0) {
			t.Fatalf("book %v, error %v, report %+v", book, err, report)
		}
		if book == nil {
			return
		}
		var r tariff.Result
		s := tariff.Shipment{Parcel: tariff.Parcel{Weight: 9 * tariff.Kilogram, Size: tariff.NewSize(1, 1, 1)}, Radius: 2e7, At: 2e9}
		book.Quote(&s, &tariff.View{Box: tariff.World}, 10, &r)
		for _, q := range r.Quotes {
			if e := book.Explain(&s, &tariff.View{Box: tariff.World}, 0, q.Point, new(tariff.Result)); e.Refusal != nil || e.Options[0].Offer != r.Offers[q.Offer] {
				t.Fatalf("quoted %+v, explained %+v", r.Offers[q.Offer], e)
			}
		}
		if changes := tariff.Diff(book, book); len(changes) > 0 {
			t.Fatalf("the book differs from itself: %+v", changes)
		}
	})
}
