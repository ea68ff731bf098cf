package console

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

func (s *sitting) tail(r *http.Request) (any, error) {
	after, err := wholeNumber(r, "after")
	if err != nil {
		return nil, err
	}
	return s.Collector.Tail(r.Context(), uint64(after))
}

func (s *sitting) deadLetters(r *http.Request) (any, error) {
	return s.Collector.DeadLetters(r.Context(), r.PathValue("name"))
}

func (s *sitting) replay(r *http.Request) (any, error) {
	if err := s.Collector.Replay(r.PathValue("name")); err != nil {
		return nil, err
	}
	s.Log.Info("the console asked for dead letters to be replayed", "sink", r.PathValue("name"), "client", r.RemoteAddr)
	return struct{}{}, nil
}

// wholeNumber reads a parameter, which is 0 if it is absent.
func wholeNumber(r *http.Request, name string) (int64, error) {
	n, err := strconv.ParseInt(cmp.Or(r.URL.Query().Get(name), "0"), 10, 64)
	if err != nil || n < 0 {
		return 0, access.BadField(name, "must be a whole number")
	}
	return n, nil
}
