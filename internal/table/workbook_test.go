package table

import (
	"archive/zip"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

func zipped(tb testing.TB, parts map[string]string) string {
	tb.Helper()
	var content strings.Builder
	z := zip.NewWriter(&content)
	for name, text := range parts {
		header := &zip.FileHeader{Name: name}
		if len(text) > 1<<20 { // deflating every part would slow fuzzing
			header.Method = zip.Deflate
		}
		w, err := z.CreateHeader(header)
		must(tb, err)
		_, err = io.WriteString(w, text)
		must(tb, err)
	}
	must(tb, z.Close())
	return content.String()
}

func must(t interface{ Fatal(...any) }, errs ...error) {
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// written returns a workbook that excelize has written, with rows on Sheet1.
func written(t interface{ Fatal(...any) }, rows [][]any, edit func(*excelize.File)) string {
	x := excelize.NewFile()
	for i, cells := range rows {
		must(t, x.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &cells))
	}
	if edit != nil {
		edit(x)
	}
	var content strings.Builder
	must(t, x.Write(&content), x.Close())
	return content.String()
}

// withSheet returns a workbook around a sheet's XML, for what excelize does not write.
func withSheet(tb testing.TB, sheet string, replaced map[string]string) string {
	tb.Helper()
	parts := map[string]string{
		"_rels/.rels": `<Relationships><Relationship Type="x/officeDocument" Target="/xl/book.xml"/></Relationships>`,
		"xl/book.xml": `<workbook xmlns:r="r"><sheets><sheet name="Chart" r:id="0"/><sheet name="S" r:id="1"/></sheets></workbook>`,
		"xl/_rels/book.xml.rels": `<Relationships>
			<Relationship Id="0" Type="x/chartsheet" Target="chart.xml"/><Relationship Id="1" Type="x/worksheet" Target="Sheet.xml"/>
			<Relationship Type="x/sharedStrings" Target="strings.xml"/><Relationship Type="x/styles" Target="styles.xml"/></Relationships>`,
		"xl/strings.xml": `<sst><si><t>a</t></si><si/><si><r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>とう</t></rPh></si></sst>`,
		"xl/styles.xml":  `<styleSheet><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="46"/></cellXfs></styleSheet>`,
		"xl/sheet.xml":   sheet,
	}
	maps.Copy(parts, replaced)
	return zipped(tb, parts)
}

// underHeader returns a sheet with the header "a" and one row of cells.
func underHeader(cells string) string {
	return `<worksheet><sheetData><row><c t="s"><v>0</v></c></row><row>` + cells + `</row></sheetData></worksheet>`
}

func TestWorkbookValues(t *testing.T) {
	day := time.Date(2027, time.January, 31, 0, 0, 0, 0, time.UTC)
	for _, tt := range []struct {
		value  any
		format string
		want   string
		typed  bool
	}{
		{" 007 ", "", "007", false},
		{"1.234", "0.00", "1.234", false},
		{true, "", "true", false},
		{false, "", "false", false},
		{1.234, "", "1.234", true},
		{0.1 + 0.7*3, "", "2.2", true},
		{59.436962, "0.00", "59.436962", true},
		{-1234.5, `#,##0.00\ "руб.";[Red]\-#,##0.00`, "-1234.5", true},
		{3.5, `[$USD-409] 0.00`, "3.5", true},
		{3, `0 "days"`, "3", true},
		{1.5e-7, "0.00E+00", "0.00000015", true},
		{int64(1234567890123456789), "", "1234567890123456789", true},
		{42, "00000", "00042", true},
		{4.2, "00000", "4.2", true},
		{0.15, "0%", "15%", true},
		{0.07, "0.0%", "7%", true},
		{15, `0"%"`, "15", true},
		{day, "", "2027-01-31", false},
		{day.Add(10*time.Hour + 30*time.Minute), "", "2027-01-31T10:30:00", false},
		{46418, `[$-419]d\ mmmm\ yyyy\ "г.";@`, "2027-01-31", false},
		{46418.999988426, "dd.mm.yyyy", "2027-01-31T23:59:59", false},
		{2958465, "yyyy-mm-dd", "9999-12-31", false},
		{1, "yyyy-mm-dd", "1900-01-01", false},
		{-1, "yyyy-mm-dd", "-1", true},
		{0.4375, "h:mm AM/PM", "10:30:00", false},
		{1.5, "[h]:mm", "36:00:00", false},
	} {
		content := written(t, [][]any{{nil, "a"}, {nil, tt.value}}, func(x *excelize.File) {
			if tt.format != "" {
				style, err := x.NewStyle(&excelize.Style{CustomNumFmt: &tt.format})
				must(t, err, x.SetCellStyle("Sheet1", "B2", "B2", style))
			}
		})
		r, err := open(t, content).Read(Options{})
		must(t, err)
		if !r.Next() || r.Cells()[0] != tt.want || r.Typed(0) != tt.typed || r.Typed(-1) || r.Typed(1) {
			t.Errorf("%v as %s: got %q, typed %v, %v; want %q", tt.value, tt.format, r.Cells(), r.Typed(0), r.Err(), tt.want)
		}
	}
}

var storedCases = map[string]string{
	`<c><v>3.4900000000000002</v></c>`:                          "3.49",
	`<c><v>4.607012345678901E+15</v></c>`:                       "4607012345678901",
	`<c s="1"><v>46418</v></c><c s="2"><v>0.285</v></c>`:        "2027-01-31|28.5%",
	`<c s="99"><v>-0</v></c>`:                                   "0",
	`<c t="d"><v>2027-01-31T10:00:00</v></c>`:                   "2027-01-31T10:00:00",
	`<c><f>1+2</f><v>3</v></c>`:                                 "3",
	`<c t="str"><f>""</f><v></v></c><c><v>1</v></c>`:            "|1",
	`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:                     "#DIV/0!",
	`<c t="s"><v>2</v></c><c t="s"><v>1</v></c>`:                "東京",
	`<c r="C2"><v>1</v></c><c><v>2</v></c><c r="Z2" s="1"/>`:    "||1|2",
	`<c t="inlineStr"><is><t> R&amp;D </t></is></c>`:            "R&D",
	`<c t="str"><v>a_x000D_&#10;b _x005F_x0041_</v></c>`:        "a\nb _x0041_",
	`<x:c xmlns:x="x"><x:v>1</x:v><x:extLst>2</x:extLst></x:c>`: "1",
}

func TestStoredCells(t *testing.T) {
	for cells, want := range storedCases {
		wantRows(t, read(withSheet(t, underHeader(cells), nil), Options{HeaderLine: 1}), "1:a 2:"+want)
	}
}

func TestDatesFrom1904(t *testing.T) {
	content := withSheet(t, underHeader(`<c s="1"><v>44956</v></c>`), map[string]string{
		"xl/book.xml": `<workbook><workbookPr date1904="1"/><sheets><sheet name="S" id="1"/></sheets></workbook>`,
	})
	wantRows(t, read(content, Options{}), "1:a 2:2027-01-31")
}

func TestSheets(t *testing.T) {
	f := open(t, written(t, nil, func(x *excelize.File) {
		for _, name := range []string{"Old", "Rates ", "Fees"} {
			_, err := x.NewSheet(name)
			must(t, err, x.SetCellStr(name, "B3", name))
		}
		must(t, x.SetSheetVisible("Old", false))
	}))
	if diff := cmp.Diff([]string{"Sheet1", "Rates ", "Fees"}, f.Sheets()); diff != "" {
		t.Error(diff)
	}
	wantRows(t, readAll(f, Options{}), "3:Rates")
	wantRows(t, readAll(f, Options{Sheet: " FEES"}), "3:Fees")
	wantRows(t, readAll(f, Options{Sheet: "rates"}), "3:Rates")
	wantError(t, readAll(f, Options{Sheet: "Old"}).err, 0, `choose among ["Sheet1" "Rates " "Fees"]`)
	wantError(t, readAll(f, Options{Sheet: "Sheet1"}).err, 0, "empty")
	wantError(t, read(written(t, nil, nil), Options{}).err, 0, "empty")
}

func TestMergedCells(t *testing.T) {
	for name, tt := range map[string]struct {
		rows   [][]any
		merges string
		want   string
	}{
		"down":                {[][]any{{"a", "b"}, {"x", 1}, {nil, 2}, {nil, 3}}, "A2:A3", "1:a|b 2:x|1 3:x|2 4:|3"},
		"across":              {[][]any{{"kg", "A", "B"}, {1, 5}, {2}}, "B2:C3", "1:kg|A|B 2:1|5|5 3:2|5|5"},
		"title and note":      {[][]any{{"Rates"}, {}, {"a", "b"}, {1, 2}, {"net"}}, "A1:B2 A5:B5", "3:a|b 4:1|2 5:net|"},
		"header in tiers":     {[][]any{{"kg", "Zone"}, {nil, "A", "B", "C"}, {1, 2, 3, 4}}, "A1:A2 B1:D1", "2:kg|A|B|C 3:1|2|3|4"},
		"wide column":         {[][]any{{"id", "name"}, {1, "x"}}, "B1:C1 B2:C2", "1:id|name 2:1|x"},
		"rows two cells high": {[][]any{{"a", "b"}, {1, 2}, {}, {3, 4}}, "A2:A3 B2:B3", "1:a|b 2:1|2 4:3|4"},
	} {
		t.Run(name, func(t *testing.T) {
			content := written(t, tt.rows, func(x *excelize.File) {
				for block := range strings.FieldsSeq(tt.merges) {
					from, to, _ := strings.Cut(block, ":")
					must(t, x.MergeCell("Sheet1", from, to))
				}
			})
			wantRows(t, read(content, Options{}), tt.want)
		})
	}
}

func TestFormulaWithoutValue(t *testing.T) {
	content := written(t, [][]any{{}, {"a", "b"}, {1, 2}}, func(x *excelize.File) {
		must(t, x.SetCellFormula("Sheet1", "A1", "TODAY()"), x.SetCellFormula("Sheet1", "AB4", "A3*2"))
	})
	got := read(content, Options{})
	wantError(t, got.err, 4, "formula in AB4 has no saved value")
	wantRows(t, result{rows: got.rows, lines: got.lines}, "2:a|b 3:1|2")
}

func TestWorkbookFaults(t *testing.T) {
	sheet := underHeader(`<c><v>1</v></c>`)
	overlaps := strings.Replace(sheet, "</sheetData>", "</sheetData>"+strings.Repeat(`<mergeCell ref="A2:XFD2"/>`, 2), 1)
	for name, tt := range map[string]struct {
		sheet    string
		replaced map[string]string
		line     int
		words    string
	}{
		"empty formula value": {sheet: underHeader(`<c><f>1+2</f><v/></c>`), line: 2, words: "no saved value"},
		"cut sheet":           {sheet: strings.TrimSuffix(sheet, "</sheetData></worksheet>"), line: 2, words: "damaged"},
		"missing string":      {sheet: underHeader(`<c t="s"><v>3</v></c>`), line: 2, words: `string "3" is missing`},
		"column past XFD":     {sheet: underHeader(`<c r="XFE2"><v>1</v></c>`), line: 2, words: "A to XFD"},
		"row past the last":   {sheet: strings.Replace(sheet, "</row><row>", `</row><row r="999999999">`, 1), line: 1, words: "a row is numbered"},
		"overlapping merges":  {sheet: overlaps, line: 2, words: "overlap"},
		"zip bomb":            {sheet: sheet + strings.Repeat(" ", 2*maxRowBytes), words: "unzips to 32 MiB"},
		"cut strings":         {sheet: sheet, replaced: map[string]string{"xl/strings.xml": "<sst><si>"}, words: "damaged"},
		"cut styles":          {sheet: sheet, replaced: map[string]string{"xl/styles.xml": "<styleSheet>"}, words: "damaged"},
		"no sheets":           {sheet: sheet, replaced: map[string]string{"xl/book.xml": "<document/>"}, words: "no visible sheet"},
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, read(withSheet(t, tt.sheet, tt.replaced), Options{}).err, tt.line, tt.words)
		})
	}
}

func TestWorkbookRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, want := [][]any{{"text", "number", "time"}}, [][]string{{"text", "number", "time"}}
		for range rapid.IntRange(0, 10).Draw(t, "rows") {
			text := rapid.StringMatching(`[a-zя<&"]([ \n_x0]{0,8}[0-9>])?`).Draw(t, "text")
			number := rapid.StringMatching(`-?[1-9][0-9]{0,7}(\.[0-9]{0,6}[1-9])?`).Draw(t, "number")
			value, _ := strconv.ParseFloat(number, 64)
			when := time.Unix(rapid.Int64Range(0, 4e9).Draw(t, "unix"), 0).UTC()
			rows = append(rows, []any{text, value, when})
			want = append(want, []string{text, number, strings.TrimSuffix(when.Format("2006-01-02T15:04:05"), "T00:00:00")})
		}
		got := read(written(t, rows, nil), Options{})
		if got.err != nil || !slices.EqualFunc(got.rows, want, slices.Equal) {
			t.Fatalf("got %q, %v; want %q", got.rows, got.err, want)
		}
	})
}

func FuzzSheet(f *testing.F) {
	for cells := range storedCases {
		f.Add(underHeader(cells), "0.00")
	}
	f.Add(underHeader(`<c s="1"><v>1.5</v></c>`)+`<mergeCell ref="A1:B2"/>`, "[h]:mm")
	f.Fuzz(func(t *testing.T, sheet, format string) {
		styles := `<s><numFmts><numFmt numFmtId="1" formatCode="` + format + `"/></numFmts><cellXfs><xf/><xf numFmtId="1"/></cellXfs></s>`
		checkPromises(t, read(withSheet(t, sheet, map[string]string{"xl/styles.xml": styles}), Options{}))
	})
}
