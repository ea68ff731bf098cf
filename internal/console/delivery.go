package console

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
)

// The limits that docs/console.md states.
const (
	maxMapPoints = 4000
	maxListed    = 1000 // of faults, of warnings, and of each table's changes
)

// book says what is served, and whether it can be changed from here.
func (s *sitting) book(r *http.Request) (any, error) {
	reply := struct {
		delivery.Status
		ReadOnly    string           `json:"read_only,omitempty"`
		Versions    []bookdb.Version `json:"versions,omitempty"`
		HasPrevious bool             `json:"has_previous"`
	}{Status: s.Delivery.Status()}
	if !r.URL.Query().Has("manage") { // the map needs nothing of a store, which may be down
		return reply, nil
	}
	var err error
	reply.HasPrevious = s.Delivery.HasPrevious()
	reply.Versions, err = s.Delivery.Versions(r.Context())
	if err == nil {
		err = s.Delivery.Writable(r.Context())
	}
	if err != nil {
		reply.ReadOnly = err.Error()
	}
	return reply, nil
}

func (s *sitting) survey(r *http.Request) (any, error) {
	return s.Delivery.Survey(r.URL.Query(), maxMapPoints)
}

func (s *sitting) explain(r *http.Request) (any, error) {
	query := r.URL.Query()
	body, err := s.Delivery.Explain(query.Get("point_provider"), query.Get("point_id"), query)
	return json.RawMessage(body), err
}

// A review is a draft, cut to what a person can read.
type review struct {
	ID string `json:"id,omitempty"` // empty if it has faults, and so was not kept
	delivery.Verdict
	Replaces string         `json:"replaces,omitempty"` // the book that it was compared with
	Losses   []string       `json:"losses,omitempty"`
	Tables   []tableChanges `json:"tables,omitempty"`
}

type tableChanges struct {
	Table   string            `json:"table"`
	Tally   string            `json:"tally"`
	Count   int               `json:"count"`
	Changes []delivery.Change `json:"changes"` // the largest moves of price first
}

func (s *sitting) review(r *http.Request) (any, error) {
	id, draft, err := s.desk.receive(r, s.Delivery.Review)
	if err != nil {
		return nil, err
	}
	reply := review{ID: id, Verdict: draft.Verdict}
	reply.Faults, reply.Warnings = firstOf(reply.Faults), firstOf(reply.Warnings)
	if diff := draft.Diff; diff != nil {
		reply.Replaces, reply.Losses = diff.Old, diff.Losses
		for changes := range diff.Tables() {
			changes = slices.Clone(changes)
			slices.SortStableFunc(changes, func(a, b delivery.Change) int { return cmp.Compare(math.Abs(b.Rise), math.Abs(a.Rise)) })
			reply.Tables = append(reply.Tables, tableChanges{changes[0].Table, delivery.Tally(changes), len(changes), firstOf(changes)})
		}
	}
	return reply, nil
}

func firstOf[T any](list []T) []T { return list[:min(len(list), maxListed)] }

func (s *sitting) discard(r *http.Request) (any, error) {
	return struct{}{}, s.desk.settle(r.PathValue("id"), func(*delivery.Draft) error { return nil })
}

func (s *sitting) putLive(r *http.Request) (any, error) {
	var status delivery.Status
	force := r.URL.Query().Get("force") == "true"
	err := s.desk.settle(r.PathValue("id"), func(draft *delivery.Draft) (err error) {
		status, err = s.Delivery.PutLive(r.Context(), draft, force)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Log.Info("the console put a tariff book live", "book", bookOf(status), "force", force, "client", r.RemoteAddr)
	return status, nil
}

func (s *sitting) rollback(r *http.Request) (any, error) {
	version, err := wholeNumber(r, "version")
	if err != nil {
		return nil, err
	}
	status, err := s.Delivery.Rollback(r.Context(), version)
	if err != nil {
		return nil, err
	}
	s.Log.Info("the console rolled the tariff book back", "book", bookOf(status), "client", r.RemoteAddr)
	return status, nil
}

// bookOf is empty for a replica that has changed the live version, and can load none.
func bookOf(status delivery.Status) string {
	if status.Summary == nil {
		return ""
	}
	return status.Book
}
