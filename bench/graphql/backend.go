package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
)

// rowFormats have fields that the page does not ask for, as back ends do.
var rowFormats = map[string]string{
	"/listings":   `{"id":"%[1]d","title":"A listing with the number %[1]d","price":%[1]d00,"town":"Tartu","sellerId":"9%[1]d","category":"home","created":"2027-03-01T10:00:00Z"}`,
	"/sellers":    `{"id":"%[1]d","name":"Seller %[1]d","joined":"2020-01-01","verified":true}`,
	"/ratings":    `{"id":"%[1]d","stars":4.5,"reviews":%[1]d}`,
	"/deliveries": `{"id":"%[1]d","provider":"kite","tariff":"locker","price":349,"days":2}`,
}

func startBackend(calls *atomic.Int64) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		var rows []string
		limit, _ := strconv.Atoi(r.FormValue("limit")) // or none
		for id := range limit {
			rows = append(rows, fmt.Sprintf(rowFormats[r.URL.Path], id+1))
		}
		for text := range strings.SplitSeq(r.FormValue("ids"), ",") {
			if id, err := strconv.Atoi(text); err == nil {
				rows = append(rows, fmt.Sprintf(rowFormats[r.URL.Path], id))
			}
		}
		body := "[" + strings.Join(rows, ",") + "]"
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		fmt.Fprint(w, body)
	}))
}
