package bookfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

func (f files) add(name, rows string) files { return f.with(files{name: f[name] + rows}) }

// expectFindings wants each finding to start with its line of want, and no others.
func expectFindings(t *testing.T, got []tariff.Finding, want string) {
	t.Helper()
	lines := strings.Split(want, "\n")
	ok := len(got) == len(lines)
	for i := 0; ok && i < len(got); i++ {
		ok = strings.HasPrefix(got[i].String(), lines[i])
	}
	if !ok {
		t.Errorf("got:\n%q\nwant:\n%s", got, want)
	}
}

func TestFaults(t *testing.T) {
	const matrixHead = "provider,tariff,from_area,Север,Юг\n"
	for _, c := range []struct {
		book files
		want string
	}{
		{clean.with(files{"rates.csv": ""}), `book: the book has no rates table; add rates.csv`},
		{clean.with(files{"tariffs.csv": "provider,tariff,currency\n"}), `tariffs.csv: the tariffs table has no rows`},
		{clean.with(files{"rates.tsv": clean["rates.csv"]}), `rates.tsv: rates.csv is the rates table too`},
		{clean.edit("points.csv", "lon,", "x,"), `points.csv line 1: there is no column lon, only provider, id, lat, x,`},
		{clean.edit("points.csv", "hours", "max_weight_lb"), `points.csv line 1: the columns "max_weight_kg" and "max_weight_lb" are both`},
		{clean.edit("tariffs.csv", "active_from", "activ_from"), `tariffs.csv line 1: the column "activ_from" is not one of tariffs; name it active_from`},

		{clean.edit("rates.csv", "3.49", `"1,500"`), `rates.csv line 3: price "1,500" is ambiguous: it could be 1.5 or 1500; write 1.5 or 1500`},
		{clean.edit("points.csv", ",20,", `,"2,268",`), `points.csv line 2: max_weight_kg "2,268" is ambiguous: it could be 2.268 or 2268; write 2.2680 or 2268`},
		{clean.edit("tariffs.csv", "5000", "5.000"), `tariffs.csv line 2: volumetric_divisor "5.000" is ambiguous`},
		{clean.with(files{"fees.csv": "provider;tariff;name;amount;over_kg\nkite;*;heavy;1;1.500\nkite;*;base;0,5;\n"}), `fees.csv line 2: over_kg "1.500" is ambiguous`},
		{clean.edit("rates.csv", "3.49", "3.499"), `rates.csv line 3: price "3.499" has more decimals than the currency has`},
		{clean.edit("rates.csv", "3.49", "$3.49"), `rates.csv line 3: price "$3.49" is not an amount in EUR`},
		{clean.edit("rates.csv", "3.49", "3,49"), `rates.csv line 3: the row has 8 cells, but the header has 7`},
		{clean.edit("rates.csv", "2.50", "2,50"), `rates.csv line 2: the row has more cells than the header, so price may be 2,50 cut in two; write 2.50`},
		{clean.with(files{"fees.csv": "provider,tariff,name,amount,percent\nkite,*,handling,1,50,\n"}), `fees.csv line 2: the row has more cells than the header`},
		{clean.with(files{"rates.csv": "provider,tariff,up_to_kg,A,B\nkite,standard,1,1,2\nkite,standard,2,3,-\nkite,standard,extra,1,2\n"}), `rates.csv line 4: the extra price of zone "B" follows no rate`},
		{clean.edit("rates.csv", "3.49", "-3.49"), `rates.csv line 3: a price is negative`},
		{clean.edit("rates.csv", "0.40,0.5", "0.40,0"), `rates.csv line 3: extra_step_kg "0" is no step`},
		{clean.edit("rates.csv", "A,5,", "A,5 st,"), `rates.csv line 3: up_to_kg "5 st" has an unknown unit`},
		{clean.edit("tariffs.csv", "2026-01-31", "01/02/2026"), `tariffs.csv line 2: active_from: `},
		{clean.edit("tariffs.csv", "EUR", "euros"), `tariffs.csv line 2: currency "euros" is not an ISO 4217 code`},
		{clean.add("tariffs.csv", "kite,fast,USD,,,\n"), `tariffs.csv line 3: currency USD differs from EUR in tariffs.csv line 2`},
		{clean.edit("points.csv", "59.437,24.745", "124.745,59.437"), `points.csv line 2: lat 124.745, lon 59.437 is not on Earth; lat and lon look swapped`},
		{clean.edit("points.csv", "007", "1.23457E+11"), `points.csv line 2: id "1.23457E+11" is a long number that a spreadsheet has rounded`},
		{clean.edit("points.csv", "007,59.437,24.745", ",north,").edit("points.csv", "office,no", "office,maybe"),
			"points.csv line 2: id is empty\npoints.csv line 2: lat: \npoints.csv line 2: lon is empty\npoints.csv line 3: sends: "},
		{clean.edit("fees.csv", "value", "price"), `fees.csv line 2: of "price" is not what a percentage can be of`},
		{clean.add("rates.csv", "kite;standard;A;10;5 €\n"), "rates.csv line 6: tariff is empty\nrates.csv line 6: zone\nrates.csv line 6: up_to_kg\nrates.csv line 6: price"},

		{clean.edit("routes.csv", "B,2,4", "C,2,4"), `routes.csv line 3: zone "C" of tariff "standard" has no price; add it to rates, or write "-" to close the route (the priced zones are "a", "b")`},
		{clean.edit("routes.csv", "B,2,4", "B,4,2"), `routes.csv line 3: min_days 4 is above max_days 2`},
		{clean.edit("routes.csv", "B,2,4", "B,,4.5"), "routes.csv line 3: min_days is empty\n" + `routes.csv line 3: max_days "4.5" is not a whole number of days`},
		{clean.edit("routes.csv", "Север,Юг", "Север,"), `routes.csv line 3: to_area is empty; name an area, or write * for any`},
		{clean.add("routes.csv", "kite,fast,*,*,A,1,2\n"), `routes.csv line 6: provider "kite" has no tariff "fast"; add it to tariffs, or write one of "standard"`},
		{clean.add("fees.csv", "kyte,*,fuel,5,,\n"), `fees.csv line 3: provider "kyte" has no tariff`},

		{clean.add("points.csv", "KITE,007,59.4,24.745,Север,Почта,locker,yes,20,9-18\n"), `points.csv line 4: point "007" of kite conflicts with points.csv line 2 (lat 59.4 against 59.437)`},
		{clean.add("tariffs.csv", "kite,standard,EUR,locker office,6000,2027-01-01\n"), `tariffs.csv line 3: tariff kite/standard conflicts with tariffs.csv line 2 (volumetric_divisor 6000 against 5000)`},
		{clean.add("rates.csv", "kite,standard,a,1 lb,2.60,,\n"), `rates.csv line 6: rate of kite/standard in zone a up to 0.45359237 kg conflicts with rates.csv line 2 (price 2.60 against 2.50)`},
		{clean.add("routes.csv", "kite,standard,север,юг,A,2,4\n"), `routes.csv line 6: route of kite/standard from "Север" to "Юг" conflicts with routes.csv line 3 (zone a against b)`},
		{clean.add("fees.csv", "kite,*,Insurance,2,value,\n"), `fees.csv line 3: fee "insurance" of kite/* conflicts with fees.csv line 2`},
		{clean.with(files{"fees.csv": "provider,tariff,name,amount,active_from,active_until\nkite,*,a,1,2027-02-01,2027-01-01\n"}), `fees.csv line 2: active_from 2027-02-01 is after active_until 2027-01-01`},

		{clean.with(files{"routes.csv": matrixHead + "kite,standard,Север,A,A\n"}), `routes.csv line 2: zone "A" has no days`},
		{clean.with(files{"routes.csv": matrixHead + "kite,standard,Север,C 1-2,C 1-2\n"}), `routes.csv line 2: zone "C" of tariff "standard" has no price`},
		{clean.with(files{"routes.csv": matrixHead + "kite,standard,Юг,A 1,A 1\nkite,standard,Юг,,A 2\n"}), `routes.csv line 3: route of kite/standard from "Юг" to "Юг" conflicts with routes.csv line 2`},
		{clean.with(files{"rates.csv": "provider,tariff,up_to_kg,A,B\nkite,standard,1,1,\nkite,standard,extra,1,2\nkite,standard,2,,3\n"}), `rates.csv line 3: the extra price of zone "B" follows no rate`},

		{clean.with(files{"book.yaml": "version: 2"}), `book.yaml`},
		{clean.with(files{"book.yaml": "files:\n  - file: ../rates.csv"}), `book.yaml line 2: `},
		{clean.with(files{"book.yaml": "files:\n  - {file: rates.csv, columns: {price: prise}}"}), `book.yaml line 2: `},
		{clean.with(files{"book.yaml": "files:\n  - {file: rates.csv, columns: {cost: price}}"}), `rates.csv line 1: book.yaml maps the column "cost", but there is none`},
		{clean.with(files{"book.yaml": "files:\n  - {file: more.csv, table: rates}"}), `more.csv: there is no such file`},
	} {
		t.Run(c.want, func(t *testing.T) {
			book, report, err := Load(t.Context(), c.book.write(t), Options{Timezone: time.UTC})
			if book != nil || err == nil {
				t.Fatal("the book was accepted")
			}
			expectFindings(t, report.Faults, c.want)
		})
	}
}

func datedRates(first, second string) files {
	return clean.with(files{"rates.csv": "provider,tariff,zone,up_to_kg,price,active_from,active_until\nkite,standard,A,1,2,,\n" +
		"kite,standard,B,1,3," + first + "\nkite,standard,B,1,4," + second + "\n"})
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct {
		book files
		want string
	}{
		{clean.add("points.csv", "kite,9,24.7,59.4,Север,,,,,\n"), `points.csv line 4: point "9" (lat 24.7, lon 59.4) is far from the others`},
		{clean.add("points.csv", "kite,9,0,0,Север,,,,,\n"), `points.csv line 4: point "9" has a zero coordinate`},
		{clean.add("points.csv", "kite,9,59,24,Север,,,,0,\n"), `points.csv line 4: a limit of 0 lets no parcel through`},
		{clean.add("points.csv", "lark,1,59,24,,,,,,\nlark,2,59,24,,,,,,\n"), `points.csv line 4: provider "lark" has no tariff`},
		{clean.edit("routes.csv", "*,*,B", "*,Юг,B").add("points.csv", "kite,8,59,24,Запад,,,,,\nkite,9,59,24,Запад,,,,,\n"), `points.csv line 4: no route of "kite" reaches the points of area "Запад"`},
		{clean.edit("routes.csv", "*,*,B", "Север,*,B").edit("points.csv", "office,no", "office,yes"), `points.csv line 3: no route of "kite" leaves the points of area "Юг"`},
		{clean.edit("rates.csv", "3.49", "2.49"), `rates.csv line 3: the price falls as weight rises, to 2.49 up to 5 kg from 2.50 up to 0.45359237 kg in rates.csv line 2`},
		{clean.add("rates.csv", "kite,standard,B,0.45359237,4.00,,\n"), `rates.csv line 6: rate of kite/standard in zone b up to 0.45359237 kg repeats rates.csv line 4`},
		{clean.add("routes.csv", "kite,standard,*,*,b,2,4\n"), `routes.csv line 6: route of kite/standard from "*" to "*" repeats routes.csv line 5`},
		{clean.add("rates.csv", "Prices exclude VAT\n"), `rates.csv line 6: "Prices exclude VAT" is taken for a note`},
		{clean.edit("tariffs.csv", "office", "ofice"), `tariffs.csv line 2: no point of "kite" has the type "ofice"`},
		{clean.add("tariffs.csv", "kite,fast,EUR,,,\n"), `tariffs.csv line 3: tariff "fast" has no open route`},
		{clean.edit("points.csv", "max_weight_kg", "max_kg"), `points.csv line 1: the column "max_kg" is only kept for display; name it max_weight_kg`},
		{clean.edit("fees.csv", ",min", ",remark"), `fees.csv line 1: the column "remark" is not read`},
		{clean.edit("fees.csv", ",min", ",zone"), `fees.csv line 2: fee "insurance" is for zone "0.20", which has no rates`},
		{clean.edit("points.csv", "Юг", "Югг"), `routes.csv line 3: no point is in the area "Юг", and no route of tariff "standard" names "Югг"`},
		{clean.add("rates.csv", "kite,standard,A,9,5,,\n"), `rates.csv line 6: this is the last rate and has no extra_price, so that of rates.csv line 3`},
		{datedRates(",2098-12-30", "2099-01-01,"), `rates.csv line 4: no row gives the rate of kite/standard in zone b up to 1 kg from 2098-12-31 until 2098-12-31`},
		{datedRates(",2020-12-31", "2021-01-01,2021-12-31"), `rates.csv line 3: every rate of zone "B" of tariff "standard" has expired`},
		{clean.edit("tariffs.csv", "2026", "2099"), `tariffs.csv line 2: no tariff is active now`},
		{clean.with(files{"fee.txt": "x"}), `fee.txt: this file is not read`},
		{clean.with(files{"rates.csv": "Вес,A,B\n1,2,3\n", "book.yaml": "files: [{file: rates.csv, layout: grid, set: {provider: kite, tariff: standard}}]"}),
			`rates.csv line 1: the heading "Вес" names no unit of weight`},
		{clean.with(files{"fees.csv": "\n"}), `fees.csv: this is empty`},
		{clean.with(files{"rates (old).csv": "x"}), `rates (old).csv: this file is not read`},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, report, err := Load(t.Context(), c.book.write(t), Options{Timezone: time.UTC})
			if err != nil {
				t.Fatal(err)
			}
			expectFindings(t, report.Warnings, c.want)
		})
	}
}

func TestAWorkbookSaysWhichSheetsAreNotRead(t *testing.T) {
	w, path := cleanWorkbook(t), filepath.Join(t.TempDir(), "book.xlsx")
	if err := errors.Join(w.SetSheetName("Sheet1", "Surcharges"), w.SetSheetVisible("FEES", false), w.SaveAs(path)); err != nil {
		t.Fatal(err)
	}
	_, report, err := Load(t.Context(), path, Options{Timezone: time.UTC})
	if err != nil {
		t.Fatal(err)
	}
	expectFindings(t, report.Warnings, "book.xlsx sheet FEES: this sheet is hidden\nbook.xlsx sheet Surcharges: this sheet is not read")
}

func TestAFloodOfFaultsIsCountedButNotKept(t *testing.T) {
	var rows strings.Builder
	for i := range 12_000 {
		fmt.Fprintf(&rows, "kite,standard,%d,*,Z,1,2\n", i)
	}
	_, report, _ := Load(t.Context(), clean.add("routes.csv", rows.String()).write(t), Options{Timezone: time.UTC})
	if report.FaultCount != 12_000 || len(report.Faults) != 10_000 {
		t.Errorf("%d faults were counted, and %d kept", report.FaultCount, len(report.Faults))
	}
}
