package main

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
)

const (
	queryBytes = 1024
	userAgent  = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)

// makeTape returns page views with the parameters that trackers send: IDs, numbers,
// escaped URLs and titles, and a blob of context that does not compress.
func makeTape() (tape []byte) {
	r := rand.New(rand.NewPCG(1, 1))
	uuid := func() string {
		return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Int64N(1<<48))
	}
	words := strings.Fields("bicycle sofa oak table blue used winter tyres Fahrrad grün велосипед camera lens jacket")
	title := func() string {
		return words[r.IntN(len(words))] + " " + words[r.IntN(len(words))] + " " + words[r.IntN(len(words))]
	}
	for range 10_000 {
		listing, at := r.IntN(1e9), 1_800_000_000_000+r.IntN(1e9)
		query := url.Values{
			"e": {"pv"}, "event_id": {uuid()}, "duid": {uuid()}, "sid": {uuid()}, "vid": {fmt.Sprint(r.IntN(50))},
			"tv": {"js-4.8.0"}, "tna": {"web"}, "aid": {"shop"}, "p": {"web"}, "cookie": {"1"}, "cs": {"UTF-8"}, "lang": {"en-GB"},
			"res": {"1920x1080"}, "cd": {"24"}, "tz": {"Europe/Tallinn"}, "vp": {fmt.Sprintf("%dx%d", r.IntN(1920), r.IntN(1080))},
			"ds": {fmt.Sprintf("%dx%d", r.IntN(1920), r.IntN(9000))}, "dtm": {fmt.Sprint(at)}, "stm": {fmt.Sprint(at + r.IntN(50))},
			"uid": {fmt.Sprint(r.IntN(1e8))}, "listing": {fmt.Sprint(listing)}, "price": {fmt.Sprint(r.IntN(5000))}, "page": {title() + " | Shop"},
			"url":  {fmt.Sprintf("https://shop.example/listings/%d?from=search&position=%d&utm_source=mail", listing, r.IntN(50))},
			"refr": {"https://shop.example/search?" + url.Values{"q": {title()}, "sort": {"newest"}}.Encode()},
		}
		blob := []byte(query.Encode() + "&cx=")
		for len(blob) < queryBytes {
			blob = append(blob, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"[r.IntN(64)])
		}
		tape = fmt.Appendf(tape, "/v1/events?%s\n", blob)
	}
	return tape
}
