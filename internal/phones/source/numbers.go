package source

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// The breaker opens after this many failures in a row, and tries a call again after a rest.
const (
	maxFailures = 10
	rest        = time.Second
)

// Numbers is a service that has the numbers of one kind.
type Numbers struct {
	*client
	Counts

	url      string
	region   number.Region
	inFlight *semaphore.Weighted
	breaker  *gobreaker.CircuitBreaker[*reply]
	log      *slog.Logger
	warned   atomic.Int64 // when, in Unix seconds
}

// Counts are of the calls to a service.
type Counts struct {
	Answered, Failed atomic.Uint64
	Refused          atomic.Uint64 // by the breaker, or the bound on calls in flight
	FaultyNumbers    atomic.Uint64 // within replies that were otherwise good
}

// NewNumbers returns a source that makes at most maxCalls at once.
func NewNumbers(url string, maxCalls int, region number.Region, log *slog.Logger) *Numbers {
	return &Numbers{
		client: newClient(maxCalls), url: url, region: region, log: log,
		inFlight: semaphore.NewWeighted(int64(maxCalls)),
		breaker: gobreaker.NewCircuitBreaker[*reply](gobreaker.Settings{
			Timeout:     rest,
			ReadyToTrip: func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= maxFailures },
			IsExcluded:  func(err error) bool { return errors.Is(err, errCrowded) || errors.Is(err, context.Canceled) },
		}),
	}
}

// IsCutOff reports whether the breaker is keeping calls from the service.
func (n *Numbers) IsCutOff() bool { return n.breaker.State() != gobreaker.StateClosed }

type request struct {
	Keys  []string `json:"keys"`
	Label string   `json:"label,omitempty"`
}

type reply struct {
	Phones map[string]scalar
	Until  map[string]json.RawMessage
}

var (
	errCrowded  = errors.New("too many calls to it are in flight")
	errNoPhones = errors.New(`its reply has no "phones" object`)
)

// Fetch makes one call for each label, side by side.
func (n *Numbers) Fetch(ctx context.Context, keys []lookup.Key) ([]lookup.Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, n.settings.Load().Timeout)
	defer cancel()
	byLabel := map[string][]int{}
	for i, key := range keys {
		byLabel[key.Label] = append(byLabel[key.Label], i)
	}
	answers := make([]lookup.Answer, len(keys))
	var calls errgroup.Group
	for label, indexes := range byLabel {
		calls.Go(func() error {
			req := request{Label: label}
			for _, i := range indexes {
				req.Keys = append(req.Keys, keys[i].ID)
			}
			r, err := n.ask(ctx, req)
			for _, i := range indexes {
				if err == nil {
					answers[i] = n.answer(r, keys[i].ID)
				}
			}
			return err
		})
	}
	return answers, calls.Wait()
}

func (n *Numbers) ask(ctx context.Context, req request) (*reply, error) {
	r, err := n.breaker.Execute(func() (r *reply, err error) {
		if n.inFlight.Acquire(ctx, 1) != nil {
			return nil, errCrowded
		}
		defer n.inFlight.Release(1)
		body, _ := json.Marshal(req) // strings cannot fail
		r = new(reply)
		if err = n.call(ctx, n.url, body, fields{"phones": &r.Phones, "until": &r.Until}); err == nil && r.Phones == nil {
			err = errNoPhones
		}
		return r, err
	})
	switch {
	case err == nil:
		n.Answered.Add(1)
	case errors.Is(err, errCrowded) || errors.Is(err, gobreaker.ErrOpenState) || errors.Is(err, gobreaker.ErrTooManyRequests):
		n.Refused.Add(1)
	default:
		n.Failed.Add(1)
		n.warn(err)
	}
	return r, err
}

// answer lets one bad row of the service's spoil only its own key.
func (n *Numbers) answer(r *reply, key string) lookup.Answer {
	text, listed := r.Phones[key]
	until, hasSoundUntil := parseUntil(r.Until[key])
	if hasSoundUntil && !until.IsZero() && time.Until(until) <= 0 || !listed && until.IsZero() {
		return lookup.Answer{}
	}
	phone, ok := number.FromE164(string(text))
	if !ok {
		phone, _ = n.region.Parse(string(text))
	}
	if phone == 0 || !hasSoundUntil {
		n.FaultyNumbers.Add(1)
		n.warn(errors.New("the number or the until of key " + strconv.Quote(key) + " cannot be read"))
		return lookup.Answer{Faulty: true}
	}
	return lookup.Answer{Number: phone, Until: until}
}

// parseUntil takes RFC 3339, or Unix seconds.
func parseUntil(raw json.RawMessage) (until time.Time, ok bool) {
	const year5000 = 95617584000 // a larger number is in some other unit
	if seconds, err := strconv.ParseFloat(string(raw), 64); err == nil {
		return time.UnixMilli(int64(seconds * 1000)), 0 < seconds && seconds < year5000
	}
	return until, raw == nil || until.UnmarshalJSON(raw) == nil
}

// warn logs at most every ten seconds.
func (n *Numbers) warn(err error) {
	if now, last := time.Now().Unix(), n.warned.Load(); now-last >= 10 && n.warned.CompareAndSwap(last, now) {
		n.log.Warn("a source failed; the listings that depend on it are unavailable", "error", err)
	}
}
