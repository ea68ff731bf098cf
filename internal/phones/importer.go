package phones

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/phones/importfile"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

// An importer checks and stores rows, for the command and for the route alike.
type importer struct {
	store *store.Store
	*Config
}

type importReply struct {
	Imported int                  `json:"imported"`
	Rejected []importfile.Refusal `json:"rejected"`
}

func (c *Config) needStore(kind lookup.Kind) error {
	if c.source(kind) != nil {
		return fmt.Errorf("%v numbers come from phones.sources.%[1]v; change them there", kind)
	}
	return nil
}

// readBatch checks only the shape. A row's own faults reject only that row.
func readBatch(body object) (b importfile.Batch) {
	body.allow("sellers", "leases")
	name := "sellers"
	if body.get("leases") != nil {
		if name = "leases"; body.get("sellers") != nil {
			body.fail(access.BadField("leases", "cannot come with sellers; send the sellers first"))
		}
	}
	for i, value := range body.list(name, store.MaxBatch) {
		row := body.object(value)
		text := func(field string) string { return string(row.text(field)) }
		if name == "sellers" {
			row.allow("user", "label", "phone")
			b.Sellers = append(b.Sellers, importfile.Seller{User: text("user"), Label: text("label"), Phone: text("phone")})
		} else {
			row.allow("kind", "number", "user", "label", "item", "until", "record")
			b.Leases = append(b.Leases, importfile.Lease{
				Kind: text("kind"), Number: text("number"), User: text("user"), Label: text("label"), Item: text("item"), Until: text("until"), Record: row.flag("record"),
			})
		}
		if body.problem != nil {
			body.problem = within(fmt.Sprintf("%s[%d]", name, i), body.problem)
			break
		}
	}
	return b
}

func (im importer) importBatch(b importfile.Batch) ([]importfile.Refusal, error) {
	if len(b.Leases) > 0 {
		return importRows(b.Leases, im.holding, im.store.ImportLeases)
	}
	if err := im.needStore(lookup.Real); err != nil {
		return nil, &store.Refusal{Kind: store.Conflict, Reason: err.Error()}
	}
	return importRows(b.Sellers, im.line, im.store.ImportLines)
}

func importRows[Row, Checked any](rows []Row, check func(Row) (Checked, error), put func([]Checked) (map[int]*store.Refusal, error)) ([]importfile.Refusal, error) {
	refusals := []importfile.Refusal{}
	var sound []Checked
	var indexes []int
	for i, row := range rows {
		if checked, err := check(row); err != nil {
			refusals = append(refusals, importfile.Refusal{Index: i, Reason: err.Error()})
		} else {
			sound, indexes = append(sound, checked), append(indexes, i)
		}
	}
	refused, err := put(sound)
	for i, refusal := range refused {
		refusals = append(refusals, importfile.Refusal{Index: indexes[i], Reason: refusal.Reason})
	}
	slices.SortFunc(refusals, func(a, b importfile.Refusal) int { return a.Index - b.Index })
	return refusals, err
}

func checkID(name, text string, required bool) error {
	switch {
	case text == "" && required:
		return fmt.Errorf("%s is empty", name)
	case text != "" && !lookup.IsID([]byte(text)):
		return fmt.Errorf("%s %w", name, lookup.ErrBadID)
	}
	return nil
}

func (im importer) line(row importfile.Seller) (store.Line, error) {
	phone, err := im.Region.Parse(row.Phone)
	if err != nil {
		err = fmt.Errorf("phone %w", err)
	}
	return store.Line{User: row.User, Label: row.Label, Phone: phone}, cmp.Or(checkID("user", row.User, true), checkID("label", row.Label, false), err)
}

func (im importer) holding(row importfile.Lease) (h store.Holding, err error) {
	kind, ok := pools[row.Kind]
	h.Terms = store.Terms{Kind: kind, User: row.User, Label: row.Label, Item: row.Item, Record: row.Record, NeedsLine: im.Sources.Real == nil}
	switch {
	case !ok:
		return h, errors.New("kind must be tracking or anonymous")
	case kind == lookup.Tracking && (row.Item != "" || row.Until != ""):
		return h, errors.New("a tracking lease is the seller's, and lasts until it is released; leave item and until empty")
	case kind == lookup.Anonymous:
		until, problem := parseTime("until", row.Until)
		if h.Until = store.MillisOf(until); problem != nil {
			return h, problem
		}
	}
	if h.Number, err = im.Region.Parse(row.Number); err != nil {
		return h, fmt.Errorf("number %w", err)
	}
	return h, cmp.Or(im.needStore(kind), checkID("user", row.User, true), checkID("label", row.Label, false), checkID("item", row.Item, kind == lookup.Anonymous))
}
