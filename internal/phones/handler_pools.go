package phones

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

var pools = map[string]lookup.Kind{"tracking": lookup.Tracking, "anonymous": lookup.Anonymous}

func (c *Config) pool(name string) (lookup.Kind, *access.Problem) {
	kind, ok := pools[name]
	if !ok {
		return 0, access.NotFound("the pools are tracking and anonymous")
	}
	return kind, c.storeProblem(kind)
}

func (c *Config) storeProblem(kind lookup.Kind) *access.Problem {
	if err := c.needStore(kind); err != nil {
		return &access.Problem{Status: http.StatusConflict, Detail: err.Error()}
	}
	return nil
}

// poolNumber forgives a plus that was not escaped, and so has become a space.
func (c *Config) poolNumber(name, text string) (number.Number, *access.Problem) {
	if digits, ok := strings.CutPrefix(text, " "); ok {
		text = "+" + digits
	}
	if n, ok := number.FromE164(text); ok {
		return n, nil
	}
	n, err := c.Region.Parse(text)
	if err != nil { // some exchanges leave the plus out
		n, _ = number.Region("").Parse("+" + text)
	}
	if n == 0 {
		return 0, access.BadField(name, "%v", err)
	}
	return n, nil
}

func (r *request) pool() lookup.Kind {
	kind, problem := r.policy.pool(r.path("pool"))
	r.fail(problem)
	return kind
}

func (r *request) poolNumber(name, text string) number.Number {
	n, problem := r.policy.poolNumber(name, text)
	r.fail(problem)
	return n
}

const maxPoolBatch = 20_000

func (s *Service) addToPool(r *request) error {
	kind := r.pool()
	r.allow("numbers")
	var numbers []number.Number
	for i, value := range r.list("numbers", maxPoolBatch) {
		text, _ := r.textOf(value)
		n, err := r.policy.Region.Parse(string(text))
		if err != nil {
			return access.BadField(fmt.Sprintf("numbers[%d]", i), "%v", err)
		}
		numbers = append(numbers, n)
	}
	if err := r.err(); err != nil {
		return err
	}
	added, err := s.store.AddToPool(kind, numbers)
	if err != nil {
		return err
	}
	counts, err := s.countPool(context.Background(), kind)
	if err != nil {
		return err
	}
	return httpd.ReplyJSON(r.ctx, struct {
		PoolCounts
		Added int `json:"added"`
	}{counts, added})
}

func (s *Service) removeFromPool(r *request) error {
	kind, n := r.pool(), r.poolNumber("number", r.path("number"))
	return r.do(func() error { return s.store.RemoveFromPool(kind, n) })
}

func (s *Service) servePool(r *request) error {
	q := PoolQuery{r.path("pool"), r.query["state"], r.query["after"], r.limit()}
	return reply(r, func(ctx context.Context) (PoolPage, error) { return s.Pool(ctx, q) })
}
