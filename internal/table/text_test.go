package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var textCases = map[string]struct {
	content string
	opts    Options
	want    string
}{
	"plain":           {content: "a,b\n1,2\n", want: "1:a|b 2:1|2"},
	"CRLF":            {content: "a,b\r\n1,2\r\n3,4", want: "1:a|b 2:1|2 3:3|4"},
	"bare CR":         {content: "a,b\r1,2\r\r3,4\r", want: "1:a|b 2:1|2 4:3|4"},
	"Ctrl-Z":          {content: "a,b\r\n1,2\r\n\x1A", want: "1:a|b 2:1|2"},
	"header alone":    {content: "a,b", want: "1:a|b"},
	"empty rows":      {content: "\n,\na,b\n \n,,,\n1,2\n", want: "3:a|b 6:1|2"},
	"joined files":    {content: "\uFEFF\"a\",b\n1,2\n\uFEFF\"a\",b\n3,4\n", want: "1:a|b 2:1|2 4:3|4"},
	"ragged rows":     {content: "a,b,c,,\n1\n1,2,3,,\n1,2,3,,5\n", want: "1:a|b|c 2:1|| 3:1|2|3 4:1|2|3||5"},
	"trimming":        {content: " a\u00A0,\u200Bb\u200E\n\u202A1 1\u202C,\" 2\t\"\n", want: "1:a|b 2:1 1|2"},
	"empty left side": {content: "Prices\n,,a,b\n,,1,2\n,,,3\n", want: "2:a|b 3:1|2 4:|3"},

	"tabs":                {content: "a\tb\tc\n\t\"x\ty\"\t\n", want: "1:a|b|c 2:|x\ty|"},
	"bars":                {content: "a|b\n1,5|2\n", want: "1:a|b 2:1,5|2"},
	"decimal commas":      {content: "a;b\n1,5;2,5\n3,5;4,5\n", want: "1:a|b 2:1,5|2,5 3:3,5|4,5"},
	"grid of commas":      {content: ";0,5;1,5\nA;1,2;3,4\n", want: "1:|0,5|1,5 2:A|1,2|3,4"},
	"commas in a title":   {content: "Rates, net, 2027\na;b\n1,5;2,5\n", want: "2:a|b 3:1,5|2,5"},
	"lists in cells":      {content: "id,types\n1,a;b;c\n2,d;e;f\n", want: "1:id|types 2:1|a;b;c 3:2|d;e;f"},
	"quoted semicolons":   {content: "id,\"x;y\"\n1,\"a;b\"\n", want: "1:id|x;y 2:1|a;b"},
	"all quoted":          {content: "\"a,b\";\"c\"\n\"1,5\";\"2\"\n", want: "1:a,b|c 2:1,5|2"},
	"one column":          {content: "phone\n555\n556\n", want: "1:phone 2:555 3:556"},
	"one known column":    {content: "name\nSmith, J\nLee, K\n", opts: knowing("name"), want: "1:name 2:Smith, J 3:Lee, K"},
	"known beats order":   {content: "a,b,x;y\n1,2,3;4\n", opts: knowing("a", "b"), want: "1:a|b|x;y 2:1|2|3;4"},
	"separator hint":      {content: "\uFEFFsep=,\r\na;b,c\r\n1;2,3\r\n", want: "2:a;b|c 3:1;2|3"},
	"hint on one column":  {content: "\"sep=;\"\na\n1\n", want: "2:a 3:1"},
	"hint and header set": {content: "sep=^\nx^y\na^b\n", opts: Options{HeaderLine: 3}, want: "3:a|b"},

	"doubled quotes":   {content: "a,b\n\"x \"\"y\"\"\",\"\"\"\"\n", want: `1:a|b 2:x "y"|"`},
	"line in a cell":   {content: "a,b\n1,\"x\r\n\r\ny\"\n2,z\n", want: "1:a|b 2:1|x\n\ny 5:2|z"},
	"address in lines": {content: "a,b\n1,\"Main St\nOld Town, 5\nTartu, EE\"\n", want: "1:a|b 2:1|Main St\nOld Town, 5\nTartu, EE"},
	"spaces by quotes": {content: "a,b\n1,  \"x,y\" \n", want: "1:a|b 2:1|x,y"},
	"inch marks":       {content: "a,b\n12\" box,5\"\n\"12\" box\",1\n", want: `1:a|b 2:12" box|5" 3:12" box|1`},
	"quoted name":      {content: "a,b\n\"Daisy\" Ltd,1\n", want: `1:a|b 2:"Daisy" Ltd|1`},
	"text formulas":    {content: "a,b,c\n=\"007\",\"=\"\"008\"\"\",=1+2\n", want: "1:a|b|c 2:007|008|=1+2"},

	"title":              {content: "Rates\nvalid from,2027\n\na,b,c,d\n1,2,3,4\n", want: "4:a|b|c|d 5:1|2|3|4"},
	"matrix under title": {content: "Zones,,\n,N,S\nN,1,2\nS,2,1\n", want: "2:|N|S 3:N|1|2 4:S|2|1"},
	"most known":         {content: "id,7,x\nID,Lat,z\n1,2,3\nlat,id,3\n", opts: knowing("id", "lat"), want: "2:ID|Lat|z 3:1|2|3 4:lat|id|3"},
	"nothing known":      {content: "Title\na,b\n1,2\n", opts: knowing("id"), want: "2:a|b 3:1|2"},
	"comments":           {content: "# made, by me, today\n#\na,b\n#1,2\n", want: "3:a|b 4:#1|2"},
	"comment with names": {content: "# id, lat\nid,lat\n1,2\n", opts: knowing("id", "lat"), want: "2:id|lat 3:1|2"},
	"header as comment":  {content: "# id, lat\n1,2\n", opts: knowing("id", "lat"), want: "1:# id|lat 2:1|2"},
	"header with #":      {content: "#,name\n1,x\n", want: "1:#|name 2:1|x"},
	"header line set":    {content: "\"open\nid,x,y\na;b\n1;2\n", opts: Options{HeaderLine: 3}, want: "3:a|b 4:1|2"},
}

func TestText(t *testing.T) {
	for name, tt := range textCases {
		t.Run(name, func(t *testing.T) { wantRows(t, read(tt.content, tt.opts), tt.want) })
	}
}

func TestTextFaults(t *testing.T) {
	many := strings.Repeat("1,2\n", 100)
	for name, tt := range map[string]struct {
		content string
		opts    Options
		line    int
		words   string
	}{
		"empty":                   {content: "", words: "empty"},
		"only separators":         {content: "\uFEFF \n,,\n", words: "empty"},
		"only semicolons":         {content: ";;\r\n;;\r\n", words: "empty"},
		"unclosed quote":          {content: "a,b\n1,\"x\n2,y\n", line: 2, words: "not closed"},
		"unclosed in header":      {content: "a,\"b\n1,2\n", line: 1, words: "not closed"},
		"unclosed in title":       {content: "Rates\n\"net\na,b\n", opts: knowing("a"), line: 2, words: "not closed"},
		"unclosed among commas":   {content: "a;b\n1,5;\"x\n2,5;3,5\n2,5;3,5\n", line: 2, words: "not closed"},
		"closed by a later cell":  {content: "a,b\n1,\"x\n2,\"y\"\n", line: 2, words: "not closed"},
		"closed by an inch mark":  {content: "a,b\n1,\"x\n2,y\n3,12\"\n4,z\n", line: 2, words: "not closed"},
		"unclosed in a long file": {content: "a,b\n" + many + "1,\"x\n" + strings.Repeat(many, maxRowBytes/300), line: 102, words: "not closed"},
		"unpaired quotes":         {content: "a,b\n\"Shop \"Best\", Main St\",1\n", line: 2, words: "do not pair up"},
		"NUL":                     {content: "a,b\n1,2\n3\x00,4\n", line: 3, words: "NUL"},
		"long row":                {content: "a,b\n" + strings.Repeat("x", maxRowBytes+2), line: 2, words: "longer than 16 MiB"},
		"wide row":                {content: "a,b\n" + strings.Repeat(",", maxColumns), line: 2, words: "columns"},
		"left of the table":       {content: ",a\n" + strings.Repeat(",1\n", 60) + "x,1\n", line: 62, words: `"x" is left`},
		"header line empty":       {content: "a,b\n\n1,2\n", opts: Options{HeaderLine: 2}, line: 2, words: "no header"},
		"header line past end":    {content: "a,b\n", opts: Options{HeaderLine: 9}, line: 9, words: "no header"},
		"header line negative":    {content: "a,b\n", opts: Options{HeaderLine: -1}, words: "negative"},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, read(tt.content, tt.opts).err, tt.line, tt.words) })
	}
}

func TestWidestRow(t *testing.T) {
	commas := strings.Repeat(",x", maxColumns-1)
	got := read("Title\n"+commas+"\nA"+commas, Options{})
	if got.err != nil || !slices.Equal(got.lines, []int{2, 3}) || len(got.rows[1]) != maxColumns {
		t.Errorf("got lines %v, %v", got.lines, got.err)
	}
}

func TestLinesAcrossReads(t *testing.T) {
	broken := errors.New("broken")
	content := io.MultiReader(strings.NewReader("a\r\nb\rc\n\r\nd"), iotest.ErrReader(broken))
	lines := newLineReader(iotest.OneByteReader(content), utf8Charset)
	for _, want := range []string{"a", "b", "c", ""} {
		if got, err := lines.next(); string(got) != want || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
	if got, err := lines.next(); !errors.Is(err, broken) {
		t.Errorf("a line cut short gave %q, %v", got, err)
	}
}

// What encoding/csv writes comes back, whatever the dialect, title and encoding.
func TestTextRoundTrip(t *testing.T) {
	cell := rapid.StringMatching(`(|[0-9],5|[aя"]|[aя";|][ aя";|\t,]{0,4}[a",]|a\nя)`)
	rapid.Check(t, func(t *rapid.T) {
		header := []string{"id", "город", "c", "d"}[:rapid.IntRange(2, 4).Draw(t, "width")]
		row := rapid.SliceOfN(cell, len(header), len(header)).Filter(func(cells []string) bool { return firstFilled(cells) >= 0 })
		want := append([][]string{header}, rapid.SliceOfN(row, 0, 8).Draw(t, "rows")...)

		var text strings.Builder
		text.WriteString(rapid.SampledFrom([]string{"", "Rates; net, 2027\n\n", "# id\n"}).Draw(t, "title"))
		w := csv.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune(separators)).Draw(t, "separator")
		if err := w.WriteAll(want); err != nil {
			t.Fatal(err)
		}
		content := strings.ReplaceAll(text.String(), "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "ending"))
		content = encode(t, rapid.SampledFrom([]string{"utf-8", "utf-16le", "utf-16be", "windows-1251"}).Draw(t, "encoding"), content)

		opts := knowing("id", "город", "c", "d")
		if strings.Contains(content, "\xFF") { // a lone я among Latin letters is a toss-up
			opts.Encoding = "windows-1251"
		}
		got := read(content, opts)
		if diff := cmp.Diff(want, got.rows); diff != "" || got.err != nil {
			t.Fatal(got.err, diff)
		}
	})
}

func FuzzText(f *testing.F) {
	for _, tt := range textCases {
		f.Add(tt.content, uint8(tt.opts.HeaderLine))
	}
	f.Add("\xFF\xFEa\x00\t\x00b\x00", uint8(0))
	f.Add("a;b\n\xCC\xEE\xF1;1\n", uint8(0))
	f.Fuzz(func(t *testing.T, content string, headerLine uint8) {
		opts := knowing("a", "id")
		opts.HeaderLine = int(headerLine % 4)
		checkPromises(t, read(content, opts))
	})
}

// FuzzSplit holds the splitter equal to encoding/csv on all that is strictly CSV.
func FuzzSplit(f *testing.F) {
	for _, tt := range textCases {
		f.Add(tt.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		plain := csv.NewReader(strings.NewReader(content))
		plain.FieldsPerRecord = -1
		records, err := plain.ReadAll()
		if err != nil || strings.ContainsAny(content, "=\r\x00\uFFFD"+ctrlZ+byteOrderMark) {
			t.Skip()
		}
		// No row has this width, so none is suspected of having been swallowed.
		s := &splitter{lines: newLineReader(strings.NewReader(content), utf8Charset), separator: ',', width: -1}
		var r row
		for _, want := range records {
			for i := range want {
				want[i] = strings.TrimFunc(want[i], isBlank)
			}
			if firstFilled(want) < 0 {
				continue
			}
			if err := nextFilled(s, &r); err != nil || !slices.Equal(r.cells, want) {
				t.Fatalf("got %q, %v; want %q", r.cells, err, want)
			}
		}
		if err := nextFilled(s, &r); !errors.Is(err, io.EOF) {
			t.Fatalf("got %q, %v after the last row", r.cells, err)
		}
	})
}

func TestNextAllocatesOnlyTheLine(t *testing.T) {
	r, err := open(t, "a,b,c\n"+strings.Repeat("10, 20 ,\"x,y\"\nshort\n", 200)).Read(Options{})
	if err != nil {
		t.Fatal(err)
	}
	if allocs := testing.AllocsPerRun(300, func() { r.Next() }); allocs != 1 {
		t.Errorf("got %v allocations a row, want 1", allocs)
	}
}

func BenchmarkText(b *testing.B) {
	var matrix, quoted, phones strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&matrix, "area %d%s\n", i, strings.Repeat(",C 2-4", 4000))
		fmt.Fprintf(&quoted, "\"area %d\"%s\n", i, strings.Repeat(`,"C 2-4"`, 1000))
	}
	for i := range 1_000_000 {
		fmt.Fprintf(&phones, "%d,+1555%07d\n", i, i)
	}
	for name, content := range map[string]string{"matrix": matrix.String(), "quoted": quoted.String(), "phones": phones.String()} {
		f := open(b, content)
		run := func(reader string, drain func(*File) error) {
			b.Run(name+"/"+reader, func(b *testing.B) {
				b.SetBytes(int64(len(content)))
				b.ReportAllocs()
				for b.Loop() {
					if err := drain(f); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("table", drainTable)
		run("csv", drainCSV)
	}
}

func drainTable(f *File) error {
	r, err := f.Read(knowing("from"))
	if err != nil {
		return err
	}
	for r.Next() {
		r.Cells()
	}
	return r.Err()
}

func drainCSV(f *File) error {
	r := csv.NewReader(f.rewind())
	r.ReuseRecord = true
	for {
		if _, err := r.Read(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
