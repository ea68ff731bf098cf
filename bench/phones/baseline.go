package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/bluele/gcache"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// A baseline is the usual build. It is spared the audit trail, the quota, tokens
// and metrics, and keys its caches by integer, which is their cheapest.
type baseline struct {
	source  string
	client  *http.Client
	tracked map[int64]bool
	caches  map[string]gcache.Cache // by kind, of int64 to *phone
}

type phone struct{ number, display string }

type (
	revealRequest struct {
		Viewer string    `json:"viewer"`
		Items  []listing `json:"items"`
	}
	listing struct {
		Item     string `json:"item"`
		User     string `json:"user"`
		Category string `json:"category"`
	}
	revealReply struct {
		Items []shown `json:"items"`
	}
	shown struct {
		Item    string `json:"item"`
		Kind    string `json:"kind"`
		Phone   string `json:"phone"`
		Display string `json:"display"`
	}
)

func serveBaseline(source string) error {
	b := &baseline{source, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}, map[int64]bool{}, map[string]gcache.Cache{}}
	for kind, size := range map[string]int{"real": *sellers, "tracking": *sellers / trackedOneIn, "anonymous": anonymousItems} {
		b.caches[kind] = gcache.New(size).LRU().Expiration(ttl).Build()
	}
	var feed changesReply
	if err := b.call(http.MethodGet, "/changes", nil, &feed); err != nil {
		return err
	}
	for _, c := range feed.Changes {
		user, _ := strconv.ParseInt(c.User, 10, 64) // the benchmark's own
		b.tracked[user] = c.Enabled
	}

	mux := http.NewServeMux()
	mux.HandleFunc("POST "+revealPath, b.serveReveal)
	mux.HandleFunc("POST /gc", func(http.ResponseWriter, *http.Request) { runtime.GC() })
	mux.HandleFunc("GET /gc", func(w http.ResponseWriter, _ *http.Request) {
		var stats debug.GCStats
		debug.ReadGCStats(&stats)
		fmt.Fprint(w, stats.NumGC)
	})
	return measure.Announce(func(ln net.Listener) error { return http.Serve(ln, mux) })
}

func (b *baseline) serveReveal(w http.ResponseWriter, r *http.Request) {
	var request revealRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply, misses := b.fromCache(request.Items)
	if len(misses) > 0 {
		if err := b.fetch(misses); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		reply, _ = b.fromCache(request.Items)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // the client will say
}

// fromCache makes one look-up a listing, since every car of the benchmark is anonymous.
func (b *baseline) fromCache(listings []listing) (reply revealReply, misses map[string][]string) {
	reply.Items = make([]shown, 0, len(listings))
	misses = map[string][]string{}
	for _, l := range listings {
		kind, key := "real", l.User
		id, _ := strconv.ParseInt(key, 10, 64) // the benchmark's own
		if b.tracked[id] {
			kind = "tracking"
		} else if l.Category == "cars" {
			kind, key = "anonymous", l.Item
			id, _ = strconv.ParseInt(key, 10, 64)
		}
		if p, err := b.caches[kind].Get(id); err == nil {
			reply.Items = append(reply.Items, shown{l.Item, kind, p.(*phone).number, p.(*phone).display})
		} else {
			misses[kind] = append(misses[kind], key)
		}
	}
	return reply, misses
}

func (b *baseline) fetch(misses map[string][]string) error {
	for kind, keys := range misses {
		var reply numbersReply
		if err := b.call(http.MethodPost, "/"+kind, numbersRequest{keys}, &reply); err != nil {
			return err
		}
		for key, n := range reply.Phones {
			id, _ := strconv.ParseInt(key, 10, 64) // the benchmark's own
			if err := b.caches[kind].Set(id, &phone{n, "(" + n[2:5] + ") " + n[5:8] + "-" + n[8:]}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *baseline) call(method, path string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	req, err := http.NewRequest(method, b.source+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	resp, err := b.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(reply)
}
