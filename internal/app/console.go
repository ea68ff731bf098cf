package app

import (
	"context"

	"github.com/evenkeel-go/evenkeel/internal/collector"
	"github.com/evenkeel-go/evenkeel/internal/console"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/gateway"
	"github.com/evenkeel-go/evenkeel/internal/phones"
)

func (p *process) newConsole() *console.Console {
	return console.New(console.Options{
		Version: Build().Version,
		Config:  func() console.Config { return p.settings.Load().Console },
		Unready: p.whyUnready,
		Metrics: p.metrics.registry,
		Flight:  p.recorder,
		Log:     p.log,
	})
}

// openConsole shows the console the services, until the function that it returns is called.
// That is after the drain, which is worth watching.
func (p *process) openConsole(ctx context.Context, urls URLs, openAPI []byte) (shut func()) {
	on := console.Services{URL: urls.Services, GatewayURL: urls.Gateway, OpenAPI: openAPI, Owners: map[string]string{}}
	for _, service := range p.services {
		for _, route := range service.Routes() {
			on.Owners[route.Path] = service.name
		}
		switch s := service.face.(type) {
		case *delivery.Service:
			on.Delivery = s
		case *phones.Service:
			on.Phones = s
		case *collector.Service:
			on.Collector = s
		case *gateway.Service:
			on.Gateway = s
		}
	}
	return p.console.Open(context.WithoutCancel(ctx), on)
}
