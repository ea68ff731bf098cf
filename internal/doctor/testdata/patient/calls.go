package main

import (
	"io"
	"net/http"
	"os"
	"sync"
)

func call(client *http.Client, takes string, closed bool) {
	reply := must(client.Get(os.Getenv("BACKEND_URL") + "?takes=" + takes)) // http-pool dialling open-bodies slow-call calls-in-turn
	if closed {
		io.Copy(io.Discard, reply.Body)
		reply.Body.Close()
	}
}

func client(t *http.Transport) *http.Client {
	t.MaxIdleConnsPerHost = 16
	return &http.Client{Transport: t}
}

func httpPool(cured bool) http.HandlerFunc {
	c := client(&http.Transport{MaxConnsPerHost: size(cured)})
	return func(http.ResponseWriter, *http.Request) { call(c, "10ms", true) }
}

func dialling(cured bool) http.HandlerFunc {
	c := client(&http.Transport{DisableKeepAlives: !cured})
	return func(http.ResponseWriter, *http.Request) { call(c, "0s", true) }
}

func openBodies(cured bool) http.HandlerFunc {
	c := client(&http.Transport{})
	return func(http.ResponseWriter, *http.Request) { call(c, "0s", cured) }
}

func slowCall(cured bool) http.HandlerFunc {
	c := client(&http.Transport{})
	rates := func() { call(c, "80ms", true) }
	if cured {
		rates = sync.OnceFunc(rates)
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		rates()
		honestWork(w, 16)
	}
}

func callsInTurn(cured bool) http.HandlerFunc {
	c := client(&http.Transport{})
	return func(http.ResponseWriter, *http.Request) {
		var calls sync.WaitGroup
		for range 10 {
			if cured {
				calls.Go(func() { call(c, "5ms", true) })
			} else {
				call(c, "5ms", true)
			}
		}
		calls.Wait()
	}
}
