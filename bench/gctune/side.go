package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/load/httpload"
)

// A side is one setting's server, and the connections to it.
type side struct {
	setting
	server *measure.Server
	target *httpload.Service
}

func startSide(h heap, s setting) (*side, error) {
	server, err := measure.Start(measure.ServerCPU, measure.Role(h.name, s.name, "-rate", strconv.Itoa(*rate))...)
	if err != nil {
		return nil, err
	}
	target, err := httpload.Open(context.Background(), httpload.Options{URL: server.Services + "/basket", Body: basket(), BusyPoll: true})
	if err != nil {
		server.Stop()
		return nil, err
	}
	return &side{s, server, target}, nil
}

func (s *side) stop() {
	s.target.Close()
	s.server.Stop()
}

// play lets requests time out, as they do in a server that thrashes, but not fail.
func (s *side) play(plan load.Plan) (*load.Result, error) {
	result, err := load.Run(context.Background(), s.target.Target, plan)
	if err != nil {
		return nil, err
	}
	if result.Failed > 0 || result.OK != result.Answered {
		return nil, fmt.Errorf("%s answered %d of %d requests: %v", s.name, result.OK, result.Requests, result.Errors)
	}
	return result, s.settle()
}

func (s *side) tally(t *tally) error {
	reply, err := http.Get(s.server.Services + "/tally")
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s gave no tally, but %s", s.name, reply.Status)
	}
	return json.NewDecoder(reply.Body).Decode(t)
}

// settle waits for a cycle that outlasts a turn, which would hold up the next side.
func (s *side) settle() error {
	const look = 3 * time.Millisecond
	for deadline := time.Now().Add(timeout); ; {
		seconds, err := s.server.CPU(func() error { time.Sleep(look); return nil })
		if err != nil || seconds < look.Seconds()/10 || time.Now().After(deadline) {
			return err
		}
	}
}
