package main

import (
	"context"
	"net/http"
)

// abandonedSend asks two replicas, and takes the first answer.
func abandonedSend(cured bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		answers := make(chan byte)
		if cured {
			answers = make(chan byte, 2)
		}
		for range 2 {
			go func() {
				answers <- 1 // abandoned-send
			}()
		}
		w.Write([]byte{<-answers})
	}
}

func watchers(cured bool) http.HandlerFunc {
	changes := make(chan struct{})
	return func(_ http.ResponseWriter, r *http.Request) {
		ctx := context.Background()
		if cured {
			ctx = r.Context()
		}
		go func() {
			select { // watchers
			case <-changes:
			case <-ctx.Done():
			}
		}()
	}
}
