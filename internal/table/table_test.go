package table

import (
	"errors"
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// TestMain seeds the property tests. The flag -rapid.seed=0 makes them random.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// A result is everything that reading a file gave.
type result struct {
	rows  [][]string // the header first
	lines []int
	err   error
}

// String spells rows as "1:a|b 2:c|d", with their lines.
func (r result) String() string {
	rows := make([]string, len(r.rows))
	for i, cells := range r.rows {
		rows[i] = strconv.Itoa(r.lines[i]) + ":" + strings.Join(cells, "|")
	}
	return strings.Join(rows, " ")
}

func save(tb testing.TB, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "table")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func open(tb testing.TB, content string) *File {
	tb.Helper()
	f, err := Open(save(tb, content))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = f.Close() })
	return f
}

// read does what Open and Read do, but in memory.
func read(content string, opts Options) result {
	f := inMemory(content)
	if err := f.identify(); err != nil {
		return result{err: err}
	}
	return readAll(f, opts)
}

func inMemory(content string) *File {
	return &File{head: io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))}
}

func readAll(f *File, opts Options) result {
	r, err := f.Read(opts)
	if err != nil {
		return result{err: err}
	}
	got := result{rows: [][]string{r.Header()}, lines: []int{r.HeaderLine()}}
	for r.Next() {
		got.rows, got.lines = append(got.rows, slices.Clone(r.Cells())), append(got.lines, r.Line())
	}
	got.err = r.Err()
	return got
}

func knowing(keys ...string) Options {
	return Options{Known: func(cell string) bool { return slices.Contains(keys, Key(cell)) }}
}

func wantRows(t *testing.T, got result, want string) {
	t.Helper()
	if got.err != nil || got.String() != want {
		t.Errorf("got %q, %v\nwant %q", got.String(), got.err, want)
	}
}

func wantError(t *testing.T, err error, line int, words string) {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Line != line || !strings.Contains(e.Error(), words) || e.Mend == "" {
		t.Errorf("got error %v, want one at line %d with %q", err, line, words)
	}
}

// wantRefusal checks an error of a Parse function.
func wantRefusal(t *testing.T, cell string, err error, words string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), quote(cell)+" ") ||
		!strings.Contains(err.Error(), words) || !strings.Contains(err.Error(), "; ") {
		t.Errorf("%q: got error %v, want the value, %q and a mend", cell, err, words)
	}
}

// checkPromises checks what a Reader promises whatever the file holds.
func checkPromises(t *testing.T, got result) {
	t.Helper()
	if _, ok := errors.AsType[*Error](got.err); got.err != nil && !ok {
		t.Fatalf("error %v is not an *Error", got.err)
	}
	for i, cells := range got.rows {
		filled := len(dropTrailing(cells))
		if filled == 0 || len(cells) != max(filled, len(got.rows[0])) {
			t.Fatalf("row %q under the header %q", cells, got.rows[0])
		}
		if i > 0 && got.lines[i] <= got.lines[i-1] {
			t.Fatalf("lines %v do not rise", got.lines)
		}
		for _, cell := range cells {
			if !utf8.ValidString(cell) || strings.TrimFunc(cell, isBlank) != cell {
				t.Fatalf("cell %q is not trimmed UTF-8", cell)
			}
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	for name, tt := range map[string]struct{ content, words string }{
		"xls or encrypted": {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\x00\x00", "with no password"},
		"ods":              {zipped(t, map[string]string{"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}), ".ods"},
		"xlsb":             {zipped(t, map[string]string{"xl/workbook.bin": ""}), ".xlsb"},
		"zip":              {zipped(t, map[string]string{"rates.csv": "a,b"}), "unpack it"},
		"cut zip":          {"PK\x03\x04\x14\x00", "damaged"},
		"gzip":             {"\x1F\x8B\x08\x00", "unpack it"},
		"pdf":              {"%PDF-1.7\n", "PDF"},
		"png":              {"\x89PNG\r\n\x1A\n\x00\x00\x00\rIHDR\x00\x00\x01\x00\x00\x00\x01\x00", "not a CSV"},
		"utf-32":           {"\xFF\xFE\x00\x00a\x00\x00\x00,\x00\x00\x00b\x00\x00\x00", "not a CSV"},
		"html":             {"\uFEFF\n<!DOCTYPE html><table>", "HTML or XML"},
		"json":             {`[{"id": 1}]`, "JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Open(save(t, tt.content))
			wantError(t, err, 0, tt.words)
		})
	}

	_, err := Open(t.TempDir())
	wantError(t, err, 0, "folder")
	if _, err := Open(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("absent file: got %v", err)
	}
}

func TestReadersAreIndependent(t *testing.T) {
	f := open(t, "a,b\n1,2\n3,4\n")
	first, err := f.Read(Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantRows(t, readAll(f, Options{HeaderLine: 2}), "2:1|2 3:3|4")
	first.Next()
	if diff := cmp.Diff([]string{"1", "2"}, first.Cells()); diff != "" {
		t.Error(diff)
	}
	if first.Typed(0) || f.Sheets() != nil {
		t.Error("a text file has typed cells or sheets")
	}
}

func TestPipe(t *testing.T) {
	const row, rows = "1234567;+15550100\n", 2 * pipeHeadBytes / 18
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	go func() {
		defer w.Close()
		_, _ = w.WriteString("user;phone\n" + strings.Repeat(row, rows))
	}()

	f := &File{file: r}
	if err := f.load(); err != nil {
		t.Fatal(err)
	}
	got := readAll(f, Options{})
	if got.err != nil || len(got.rows) != 1+rows || !slices.Equal(got.rows[rows], []string{"1234567", "+15550100"}) {
		t.Errorf("got %d rows, %v; want %d", len(got.rows), got.err, 1+rows)
	}
	if _, err := f.Read(Options{}); err == nil {
		t.Error("read a pipe twice")
	}
}

func TestErrorText(t *testing.T) {
	_, long := ParseBool(strings.Repeat("я", 100))
	for want, err := range map[string]error{
		"line 3: bad; mend": &Error{3, "bad", "mend"},
		"bad; mend":         &Error{0, "bad", "mend"},
		`"` + strings.Repeat("я", 40) + `…" is neither yes nor no; write yes or no`: long,
	} {
		if err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}
