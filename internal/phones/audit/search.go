package audit

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/journal"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
)

// A Query picks entries. An empty field picks all.
type Query struct {
	User, Viewer string
	Since, Until time.Time
	From         Cursor
	Limit        int
}

// A Cursor is the place of an entry.
type Cursor struct {
	Record uint64
	Entry  int

	// The shared trail has many journals, in order of time.
	Micros  int64
	Journal [16]byte
}

// MarshalText spells the cursor for a client to send back.
func (c Cursor) MarshalText() ([]byte, error) {
	text := fmt.Appendf(nil, "%d-%d", c.Record, c.Entry)
	if c.Micros != 0 {
		text = fmt.Appendf(text, "-%d-%x", c.Micros, c.Journal)
	}
	return text, nil
}

// The digits keep each part within what PostgreSQL takes.
var cursorText = regexp.MustCompile(`^(\d{1,18})-(\d{1,9})(?:-(\d{1,17})-([0-9a-f]{32}))?$`)

// UnmarshalText reads what MarshalText wrote.
func (c *Cursor) UnmarshalText(text []byte) error {
	parts := cursorText.FindStringSubmatch(string(text))
	if parts == nil {
		return errors.New("it is not a cursor")
	}
	*c = Cursor{}
	c.Record, _ = strconv.ParseUint(parts[1], 10, 64)
	c.Entry, _ = strconv.Atoi(parts[2])
	c.Micros, _ = strconv.ParseInt(parts[3], 10, 64) // 0 if it is left out
	_, err := hex.Decode(c.Journal[:], []byte(parts[4]))
	return err
}

// An Entry is one listing of one request.
type Entry struct {
	Time   time.Time `json:"time"`
	Via    string    `json:"via"`
	Token  string    `json:"token,omitempty"`
	Viewer string    `json:"viewer,omitempty"`
	User   string    `json:"user"`
	Item   string    `json:"item,omitempty"`
	Kind   string    `json:"kind,omitempty"`
	Error  string    `json:"error,omitempty"`
}

func (e *Entry) setOutcome(o lookup.Outcome) {
	if o.IsShown() {
		e.Kind = o.String()
	} else {
		e.Error = o.String()
	}
}

// A Page is what one search found, oldest first.
type Page struct {
	Entries []Entry `json:"entries"`
	Next    Cursor  `json:"next,omitzero"`             // if there may be more
	Damaged uint64  `json:"damaged_records,omitempty"` // that it passed, and could not read
}

// Search reads the trail until it has Limit entries, or ctx ends.
func (t *Trail) Search(ctx context.Context, q Query) (Page, error) {
	_ = t.Sync() // so that the latest show; if it fails, the rest still can
	s := search{Query: q, Page: Page{Entries: []Entry{}}, seller: appendText(nil, q.User)}
	for record, err := range journal.Read(t.fsys, t.dir, journal.Range{From: q.From.Record, Since: q.Since, Until: q.Until}) {
		if damage, ok := errors.AsType[*journal.DamageError](err); ok {
			s.Damaged += damage.Records
			continue
		} else if err != nil {
			return s.Page, err
		}
		if record.Seq%1024 == 0 && record.Seq > q.From.Record && ctx.Err() != nil {
			s.Next = Cursor{Record: record.Seq}
		} else {
			s.read(record)
		}
		if s.Next != (Cursor{}) {
			break
		}
	}
	return s.Page, nil
}

type search struct {
	Query
	Page
	seller []byte // as it stands in a record
}

func (s *search) read(record journal.Record) {
	in := reader{rest: record.Payload}
	known, via, token, viewer := in.next() == version, Via(in.next()), in.text(), in.text()
	if !known || in.short {
		s.Damaged++
		return
	}
	if s.Viewer != "" && s.Viewer != string(viewer) || s.User != "" && !bytes.Contains(in.rest, s.seller) {
		return
	}
	for i := 0; len(in.rest) > 0; i++ {
		outcome, seller, item := lookup.Outcome(in.next()), in.text(), in.text()
		switch {
		case in.short:
			s.Damaged++
		case s.User != "" && s.User != string(seller) || record.Seq == s.From.Record && i < s.From.Entry:
		case len(s.Entries) == s.Limit:
			s.Next = Cursor{Record: record.Seq, Entry: i}
			return
		default:
			e := Entry{Time: record.Time.UTC(), Via: via.String(), Token: string(token), Viewer: string(viewer), User: string(seller), Item: string(item)}
			e.setOutcome(outcome)
			s.Entries = append(s.Entries, e)
		}
	}
}

// A reader gives zeros past the end, and is checked afterwards.
type reader struct {
	rest  []byte
	short bool
}

func (r *reader) take(n int) (part []byte) {
	if n > len(r.rest) {
		r.rest, r.short = nil, true
		return make([]byte, n)
	}
	part, r.rest = r.rest[:n], r.rest[n:]
	return part
}

func (r *reader) next() byte   { return r.take(1)[0] }
func (r *reader) text() []byte { return r.take(int(r.next())) }
