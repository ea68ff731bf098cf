// Package collector is not built yet.
package collector

import (
	"context"
	"errors"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

type Config struct{}

type Service struct{ prometheus.Collector }

func New(_ string, _ *slog.Logger) *Service { return &Service{} }

func (*Service) Prepare(context.Context, Config, bool) (func(), any, error) {
	return nil, nil, errors.New("not built yet")
}
func (*Service) Routes() []httpd.Route { return nil }
func (*Service) OpenAPI() []byte       { return []byte("{}") }
