// Package importfile reads a table of sellers, or of leases, and hands it on in batches.
package importfile

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/table"
)

// maxRows of sellers take about 3 GB while they are sorted.
const maxRows = 50_000_000

// A Seller is a row of real numbers, as it was typed.
type Seller struct {
	User  string `json:"user"`
	Label string `json:"label,omitempty"`
	Phone string `json:"phone"`
}

// A Lease is a row of leases, with its time in RFC 3339.
type Lease struct {
	Kind   string `json:"kind"`
	Number string `json:"number"`
	User   string `json:"user"`
	Label  string `json:"label,omitempty"`
	Item   string `json:"item,omitempty"`
	Until  string `json:"until,omitempty"`
	Record *bool  `json:"record,omitempty"`
}

// A Batch is rows of one sort.
type Batch struct {
	Sellers []Seller `json:"sellers,omitempty"`
	Leases  []Lease  `json:"leases,omitempty"`
	Lines   []int    `json:"-"`
}

// A Refusal says why a row of a batch was not stored.
type Refusal struct {
	Index  int    `json:"index"`
	Reason string `json:"reason"`
}

// A Rejection says why a line of a file was not stored.
type Rejection struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// Options say how to read a file.
type Options struct {
	Sheet    string
	Region   number.Region
	Timezone *time.Location
}

// A File has been read to its end, so a fault in its last line has changed nothing.
type File struct {
	OfLeases bool
	Rejected []Rejection // so far

	sellers []sellerRow
	leases  []Lease
	lines   []int // of the leases
}

// A sellerRow is small, since there are millions. Its text is the user, the label
// and the phone, parted by zero bytes, and so sorts as the store does.
type sellerRow struct {
	text string
	line int
}

func (r sellerRow) seller() (s Seller) {
	var rest string
	s.User, rest, _ = strings.Cut(r.text, "\x00")
	s.Label, s.Phone, _ = strings.Cut(rest, "\x00")
	return s
}

func (r sellerRow) key() string { return r.text[:len(r.text)-len(r.seller().Phone)] }

// Read reads a CSV, TSV or XLSX file.
func Read(path string, o Options) (*File, error) {
	opened, err := table.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	rows, err := opened.Read(table.Options{Sheet: o.Sheet, Known: isKnown})
	if err != nil {
		return nil, err
	}
	l, err := readHeader(rows.Header())
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", rows.HeaderLine(), err)
	}

	f := &File{OfLeases: l.hasLeases()}
	for rows.Next() {
		if f.Rows()+len(f.Rejected) >= maxRows {
			return nil, fmt.Errorf("it has over %d rows; split it", maxRows)
		}
		if len(rows.Cells()) > len(rows.Header()) {
			err = errors.New("the row has more cells than the header; put quotes round a cell that holds the separator")
		} else {
			err = f.add(row{&l, rows.Cells()}, rows.Line(), o.Timezone)
		}
		if err != nil {
			f.Rejected = append(f.Rejected, Rejection{rows.Line(), err.Error()})
		}
	}
	f.sortSellers(o.Region)
	return f, rows.Err()
}

func (f *File) add(r row, line int, zone *time.Location) error {
	kind := strings.ToLower(r.get(colKind))
	if err := r.checkIDs(); err != nil {
		return err
	}
	if !f.OfLeases {
		if kind == "tracking" || kind == "anonymous" {
			return errors.New("its kind is that of a lease; name the column of leased numbers number, since phone is a seller's real one")
		}
		f.sellers = append(f.sellers, sellerRow{r.get(colUser) + "\x00" + r.get(colLabel) + "\x00" + r.get(colPhone), line})
		return nil
	}

	l := Lease{Kind: kind, Number: r.get(colNumber), User: r.get(colUser), Label: r.get(colLabel), Item: r.get(colItem)}
	if l.Kind == "" {
		l.Kind = map[bool]string{true: "tracking", false: "anonymous"}[l.Item == ""]
	}
	if cell := r.get(colUntil); cell != "" {
		until, dateOnly, err := table.ParseTime(cell, zone, table.AnyOrder)
		if err != nil {
			return fmt.Errorf("until: %w", err)
		} else if dateOnly { // that day is paid for too
			until = until.AddDate(0, 0, 1)
		}
		l.Until = until.UTC().Format(time.RFC3339Nano)
	}
	if cell := r.get(colRecord); cell != "" {
		record, err := table.ParseBool(cell)
		if l.Record = &record; err != nil {
			return errors.New("record must be yes or no")
		}
	}
	f.leases, f.lines = append(f.leases, l), append(f.lines, line)
	return nil
}

// sortSellers lets the store write each page once. It also brings together the rows
// of one seller and label, of which the first with a sound number is kept.
func (f *File) sortSellers(region number.Region) {
	slices.SortFunc(f.sellers, func(a, b sellerRow) int { return strings.Compare(a.text, b.text) })
	kept := f.sellers[:0]
	for rest := f.sellers; len(rest) > 0; {
		n, key := 1, rest[0].key()
		for n < len(rest) && key[0] != 0 && strings.HasPrefix(rest[n].text, key) {
			n++
		}
		if n == 1 {
			kept = append(kept, rest[0])
		} else if first, ok := f.settleRepeats(rest[:n], region); ok {
			kept = append(kept, first)
		}
		rest = rest[n:]
	}
	f.sellers = kept
}

func (f *File) settleRepeats(rows []sellerRow, region number.Region) (first sellerRow, ok bool) {
	slices.SortFunc(rows, func(a, b sellerRow) int { return cmp.Compare(a.line, b.line) })
	var kept number.Number
	for _, r := range rows {
		switch phone, err := region.Parse(r.seller().Phone); {
		case err != nil:
			f.Rejected = append(f.Rejected, Rejection{r.line, "phone " + err.Error()})
		case kept == 0:
			first, kept = r, phone
		case phone != kept:
			f.Rejected = append(f.Rejected, Rejection{r.line, fmt.Sprintf("line %d gives this user another number; remove one, or give each a label", first.line)})
		}
	}
	return first, kept != 0
}

// Rows returns how many the batches hold.
func (f *File) Rows() int { return len(f.sellers) + len(f.leases) }

// Batches yields the rows, size at a time.
func (f *File) Batches(size int) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		for start := 0; start < f.Rows(); start += size {
			var b Batch
			if end := min(start+size, f.Rows()); f.OfLeases {
				b.Leases, b.Lines = f.leases[start:end], f.lines[start:end]
			} else {
				for _, r := range f.sellers[start:end] {
					b.Sellers, b.Lines = append(b.Sellers, r.seller()), append(b.Lines, r.line)
				}
			}
			if !yield(b) {
				return
			}
		}
	}
}
