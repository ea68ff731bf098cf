package demo

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// sellers are numbered from 1, and each has the listing of that number.
const sellers = 60

type record = map[string]any

var goods = []struct {
	title, category string
	kg              float64
}{{"Desk lamp", "home", 1.5}, {"Child's bicycle", "bikes", 9}, {"Roof rack", "cars", 6}}

// newShop is the shop's own back end, with everything for sale in one town.
func newShop(town tariff.Position) http.Handler {
	listing := func(id int) record {
		g := goods[id%len(goods)]
		return record{"id": id, "seller_id": id, "title": g.title, "category": g.category, "weight_kg": g.kg, "lat": town.Lat, "lon": town.Lon}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /listings/{id}", func(w http.ResponseWriter, r *http.Request) {
		if found := each(listing, r.PathValue("id")); len(found) > 0 {
			reply(w, found[0])
		} else {
			http.NotFound(w, r)
		}
	})
	mux.HandleFunc("GET /listings", func(w http.ResponseWriter, r *http.Request) {
		limit, _ := strconv.Atoi(r.FormValue("limit")) // or none
		page := []record{}
		for id := 1; id <= min(limit, sellers); id++ {
			page = append(page, listing(id))
		}
		reply(w, page)
	})
	for path, describe := range map[string]func(id int) record{
		"/sellers": func(id int) record { return record{"id": id, "name": fmt.Sprint("Seller ", id)} },
		"/ratings": func(id int) record {
			return record{"seller_id": id, "stars": float64(35+id*7%16) / 10, "reviews": id * 13 % 200}
		},
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			reply(w, each(describe, strings.Split(r.FormValue("ids"), ",")...))
		})
	}
	return mux
}

// each describes those of the IDs that exist.
func each(describe func(id int) record, ids ...string) []record {
	found := []record{}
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
