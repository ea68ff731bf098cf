package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"
)

const (
	sourceDelay = 20 * time.Millisecond
	// trackedOneIn sellers has tracking on, which is 120,000 of five million.
	trackedOneIn = 42
	// anonymousItems are numbered from 1, and are all the listings of cars.
	anonymousItems = 50_000
)

// A source is a company's slow services: one for each kind of number, and the feed.
type source struct {
	*httptest.Server
	calls atomic.Int64
}

func startSource() *source {
	s, mux := new(source), http.NewServeMux()
	mux.HandleFunc("GET /changes", serveChanges)
	for kind, firstArea := range map[string]int{"real": 202, "tracking": 312, "anonymous": 415} {
		mux.HandleFunc("POST /"+kind, func(w http.ResponseWriter, r *http.Request) {
			s.calls.Add(1)
			serveNumbers(w, r, firstArea)
		})
	}
	s.Server = httptest.NewServer(mux)
	return s
}

type (
	numbersRequest struct {
		Keys []string `json:"keys"`
	}
	numbersReply struct {
		Phones map[string]string `json:"phones"`
	}
	changesReply struct {
		Changes []change `json:"changes"`
		Cursor  string   `json:"cursor"`
	}
	change struct {
		User    string `json:"user"`
		Enabled bool   `json:"enabled"`
	}
)

func numberIn(area, id int) string { return fmt.Sprintf("+1%d%d", area, 2_000_000+id%8_000_000) }

func serveNumbers(w http.ResponseWriter, r *http.Request, area int) {
	var request numbersRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply := numbersReply{make(map[string]string, len(request.Keys))}
	for _, key := range request.Keys {
		id, _ := strconv.Atoi(key) // the benchmark's own
		reply.Phones[key] = numberIn(area, id)
	}
	time.Sleep(sourceDelay)
	_ = json.NewEncoder(w).Encode(reply) // the caller will say
}

func serveChanges(w http.ResponseWriter, r *http.Request) {
	reply := changesReply{[]change{}, "end"}
	if r.FormValue("after") == "" {
		for user := trackedOneIn; user <= *sellers; user += trackedOneIn {
			reply.Changes = append(reply.Changes, change{strconv.Itoa(user), true})
		}
	}
	_ = json.NewEncoder(w).Encode(reply) // the caller will say
}
