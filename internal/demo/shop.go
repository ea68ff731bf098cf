package demo

import (
	"embed"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/console"
)

//go:embed page
var page embed.FS

// newShop is the shop's own back end: its page, and the JSON that the schema reads.
func newShop(goods catalogue, tour Tour, storms *storms) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
		http.ServeFileFS(w, r, page, "page/shop.html")
	})
	mux.Handle("GET /demo/", http.StripPrefix("/demo", http.FileServerFS(page)))
	mux.Handle("GET /console/kit/", http.StripPrefix("/console", http.FileServerFS(console.Files)))
	mux.Handle("POST /storms/{protection}", storms)
	mux.HandleFunc("GET /about", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, record{"console": tour.Admin, "towns": goods.describeTowns(), "storm": stormPlan})
	})

	mux.HandleFunc("GET /listings/{id}", func(w http.ResponseWriter, r *http.Request) {
		if found := each(goods.listing, r.PathValue("id")); len(found) > 0 {
			reply(w, found[0])
		} else {
			http.NotFound(w, r)
		}
	})
	mux.HandleFunc("GET /listings", func(w http.ResponseWriter, r *http.Request) {
		limit, _ := strconv.Atoi(r.FormValue("limit")) // or none
		reply(w, goods.search(r.FormValue("search"), limit))
	})
	for path, describe := range map[string]func(id int) record{"/sellers": describeSeller, "/ratings": describeRating} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			reply(w, each(describe, strings.Split(r.FormValue("ids"), ",")...))
		})
	}
	return http.NewCrossOriginProtection().Handler(mux)
}

// each describes those of the IDs that exist.
func each[T any](describe func(id int) T, ids ...string) []T {
	found := []T{}
	for _, text := range ids {
		if id, _ := strconv.Atoi(text); 1 <= id && id <= sellers {
			found = append(found, describe(id))
		}
	}
	return found
}

func reply(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v) // the gateway will say
}
