package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// A listing is the service's live data: many small objects, as decoded documents are.
type listing struct {
	Title   string       `json:"title"`
	Price   *float64     `json:"price"`
	Details []*attribute `json:"-"`
}

type attribute struct{ name, value string }

// listingBytes is what one takes on the heap, with its attributes and its place on a shelf.
const listingBytes = 48 + 48 + 8 + 32 + 4*(32+8) + 8 + 8

func newShelf(bytes int64) []*listing {
	shelf := make([]*listing, bytes/listingBytes)
	for id := range shelf {
		shelf[id] = &listing{
			Title:   "A listing in good condition, no. " + strconv.Itoa(id),
			Price:   new(float64(id%500) + 0.5),
			Details: make([]*attribute, 4),
		}
		for i, name := range [...]string{"seller", "brand", "region", "model"} {
			shelf[id].Details[i] = &attribute{name, strconv.Itoa(1_000_000 + id*4 + i)}
		}
	}
	return shelf
}

// A shop prices baskets from its shelf.
type shop struct {
	shelf []*listing

	// If it grows, its live data goes round four seconds of steady traffic: small in the
	// first, growing tenfold in the second, and large in the other two.
	grows    bool
	mu       sync.Mutex
	requests int
	annex    [][]*listing
}

func (s *shop) grow() {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch s.requests / *rate % 4 {
	case 1:
		s.annex = append(s.annex, newShelf(9*(int64(len(s.shelf))*listingBytes+baseLive)/int64(*rate)))
	case 0:
		s.annex = nil
	}
	s.requests++
}

// ServeHTTP is written as many handlers are: JSON into maps, and maps into JSON.
func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var basket struct {
		Buyer map[string]any
		Items []map[string]any
	}
	if err := json.NewDecoder(r.Body).Decode(&basket); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if s.grows {
		s.grow()
	}
	var total float64
	var lines []map[string]any
	for _, item := range basket.Items {
		id, _ := item["id"].(float64)
		count, _ := item["count"].(float64)
		found := s.shelf[uint(id)%uint(len(s.shelf))]
		total += count * *found.Price
		lines = append(lines, map[string]any{"item": item, "listing": found, "sum": count * *found.Price})
	}
	reply, err := json.Marshal(map[string]any{"buyer": basket.Buyer, "lines": lines, "total": total})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
	_, _ = w.Write(reply) // the client counts what it misses
}

// basket is the body of every request.
func basket() string {
	items := make([]string, 50)
	for i := range items {
		items[i] = fmt.Sprintf(`{"id":%d,"count":%d,"options":{"colour":"red","size":"M"}}`, 1000+i*397, 1+i%3)
	}
	return `{"buyer":{"id":"b-17","address":{"city":"Tartu","zip":"51004"}},"items":[` + strings.Join(items, ",") + `]}`
}
