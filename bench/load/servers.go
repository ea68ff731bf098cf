package main

import (
	"bytes"
	"fmt"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// The truths that the generator is to find.
const (
	stallAfter, stallFor = 2 * time.Second, time.Second
	knownCapacity        = 1300
)

func serve(role string) error {
	wait, known := map[string]func(*fasthttp.RequestCtx){
		"fixed": func(*fasthttp.RequestCtx) {}, "stalling": stalling(), "limited": limited(),
	}[role]
	if !known {
		return fmt.Errorf("there is no server %q", role)
	}
	body := bytes.Repeat([]byte("x"), 100)
	server := fasthttp.Server{Handler: func(ctx *fasthttp.RequestCtx) {
		wait(ctx)
		ctx.Response.SetBodyRaw(body)
	}}
	return measure.Announce(server.Serve)
}

// stalling answers nothing for a while, some time after it first sees each query.
func stalling() func(*fasthttp.RequestCtx) {
	var starts sync.Map
	return func(ctx *fasthttp.RequestCtx) {
		start, _ := starts.LoadOrStore(string(ctx.URI().QueryString()), time.Now())
		if elapsed := time.Since(start.(time.Time)); elapsed >= stallAfter {
			time.Sleep(stallAfter + stallFor - elapsed)
		}
	}
}

// limited is one worker with a queue. It books its time by the clock, so a late timer does not slow it.
func limited() func(*fasthttp.RequestCtx) {
	var mu sync.Mutex
	var free time.Time
	return func(*fasthttp.RequestCtx) {
		mu.Lock()
		done := time.Now()
		done = done.Add(max(free.Sub(done), 0) + time.Second/knownCapacity)
		free = done
		mu.Unlock()
		time.Sleep(time.Until(done))
	}
}
