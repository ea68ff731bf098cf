// Package params reads a tape of a query's parameters, from a table, from JSON, or
// from the query strings of recorded HTTP requests.
package params

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evenkeel-go/evenkeel/internal/table"
)

// Limits of a tape.
const (
	maxBytes  = 1 << 30
	maxValues = 20_000_000
)

// Wanted says what a query takes.
type Wanted struct {
	Types []uint32 // PostgreSQL's, from $1 on
	Names []string // of the tape's column for each; nil takes the columns in order
}

// A Tape holds a value for each parameter in each of its rows, as PostgreSQL reads text.
type Tape struct {
	Skipped int // recorded requests that lack a parameter

	width  int
	values []string // row after row
	lines  []int32
	unit   string // what lines counts
}

// null stands for SQL's NULL. No text in PostgreSQL can hold it.
const null = "\x00"

// Len returns the number of rows.
func (t *Tape) Len() int { return len(t.lines) }

// Row returns one row's values, with nil for NULL.
func (t *Tape) Row(i int) [][]byte {
	row := make([][]byte, t.width)
	for j, value := range t.values[i*t.width:][:t.width] {
		if value != null {
			row[j] = []byte(value)
		}
	}
	return row
}

// Place says where a row came from, such as "line 12".
func (t *Tape) Place(i int) string { return fmt.Sprint(t.unit, " ", t.lines[i]) }

// Distinct returns how many rows differ.
func (t *Tape) Distinct() int {
	seed, hashes := maphash.MakeSeed(), make([]uint64, 0, t.Len())
	for row := range slices.Chunk(t.values, t.width) {
		hashes = append(hashes, maphash.String(seed, strings.Join(row, null)))
	}
	slices.Sort(hashes)
	return len(slices.Compact(hashes))
}

func (t *Tape) add(line int, values []string) error {
	if len(t.values)+len(values) > maxValues {
		return errors.New("a tape can hold at most 20 million values; use the start of this one")
	}
	t.values, t.lines = append(t.values, values...), append(t.lines, int32(line))
	return nil
}

// Read reads a whole tape, gzipped or not, for a query with at least one parameter.
func Read(from io.Reader, wanted Wanted) (*Tape, error) {
	// The kind is told from the start, and a workbook is read from its end, so a pipe will not do.
	file, err := os.CreateTemp("", "evenkeel-tape-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	size, err := unpack(file, from)
	if err != nil {
		return nil, err
	}
	text := func() io.Reader {
		return transform.NewReader(io.NewSectionReader(file, 0, size), unicode.BOMOverride(transform.Nop))
	}
	head, err := io.ReadAll(io.LimitReader(text(), 64<<10))
	if err != nil {
		return nil, err
	}

	t := &Tape{width: len(wanted.Types), unit: "line"}
	switch head = head[len(preamble.Find(head)):]; {
	case requestStart.Match(head) && queryString.Match(head) && !namesKey(head, wanted.Names):
		err = t.readRequests(text(), wanted)
	case jsonStart.Match(head):
		err = t.readJSON(text(), wanted)
	default:
		err = t.readTable(file.Name(), wanted)
	}
	if err == nil && t.Len() == 0 || errors.Is(err, table.ErrEmpty) {
		err = errors.New("there is no row of parameters in it")
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

var (
	preamble = regexp.MustCompile(`^(?:\s+|#.*)*`)
	// A path or URL, after any method or size; a log's line; a header of ammo; a HAR file; or an object that names a URL.
	requestStart = regexp.MustCompile(`^(?:(?:[A-Z]+ +)?(?:/|https?://)|\d+.*\n[A-Z]+ /|.*"[A-Z]+ /|\[[\w-]+:|\{\s*"log"\s*:|\{.*"(?:url|path|uri|request_uri)"\s*:)`)
	queryString  = regexp.MustCompile(`/[^\s"?]*\?[^\s"=]+=`)
	jsonStart    = regexp.MustCompile(`^(?:\[\s*(?:[-\d"\[{]|null|true|false)|\{\s*")`)
)

// namesKey tells an object of parameters, one of which is a URL, from a recorded request.
func namesKey(head []byte, names []string) bool {
	return len(names) > 0 && head[0] == '{' && !slices.ContainsFunc(names, func(name string) bool {
		line, _, _ := bytes.Cut(head, []byte("\n"))
		return !bytes.Contains(line, []byte(`"`+name+`"`))
	})
}

func unpack(to io.Writer, from io.Reader) (int64, error) {
	raw := bufio.NewReader(from)
	from = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" { // an error comes again with the next read
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return 0, err
		}
		from = unzipped
	}
	size, err := io.Copy(to, io.LimitReader(from, maxBytes+1))
	if size > maxBytes {
		return 0, errors.New("a tape can be at most 1 GiB; use the start of this one")
	}
	return size, err
}

// pick returns the index in have of each wanted parameter.
func (w *Wanted) pick(have []string) (indexes []int, err error) {
	listed := fmt.Sprintf("%.300q", strings.Join(have, ", "))
	for i := range w.Types {
		at := slices.IndexFunc(have, func(name string) bool { return w.isNamed(i, name) })
		switch {
		case at >= 0:
			indexes = append(indexes, at)
		case w.Names != nil:
			return nil, fmt.Errorf("no column is named %q; there are %s", w.Names[i], listed)
		case len(have) == len(w.Types) && len(indexes) == 0:
			for i := range have {
				indexes = append(indexes, i)
			}
			return indexes, nil
		case len(have) < len(w.Types):
			return nil, fmt.Errorf("the query takes $1 to $%d, and the tape has only %s", len(w.Types), listed)
		default:
			return nil, fmt.Errorf("it is not clear which of %s is $%d; name a column for each parameter, in order, with --params", listed, i+1)
		}
	}
	return indexes, nil
}

func (w *Wanted) isNamed(i int, name string) bool {
	if w.Names != nil {
		return table.Key(name) == table.Key(w.Names[i])
	}
	return name == fmt.Sprint("$", i+1)
}
