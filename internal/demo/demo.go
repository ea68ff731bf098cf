// Package demo runs a small shop behind the gateway, with every service on made-up data.
package demo

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"text/template"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/app"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
)

// A Tour is what a visitor needs. The shop is at the gateway's URL.
type Tour struct {
	app.URLs
	Example string `json:"example"` // a URL that returns priced points
	Folder  string `json:"folder"`  // with the config, the book, the schema and the data
	Token   string `json:"token"`   // with every service's scopes
}

var (
	//go:embed schema
	schema embed.FS
	//go:embed evenkeel.yaml.tmpl
	settingsTemplate string
)

// settings are the blanks of that template.
type settings struct {
	Services, Admin, Gateway, Shop, Checkout string // addresses
	Token, ExchangeToken                     string
}

// Run serves until ctx ends, and leaves nothing behind. It calls ready once
// requests are answered.
func Run(ctx context.Context, log io.Writer, ready func(Tour)) error {
	started := false
	announce := func(tour Tour) {
		started = true
		ready(tour)
	}
	err := run(ctx, log, freeAddress, announce)
	if err != nil && !started && ctx.Err() == nil { // another program may have taken a port meanwhile
		err = run(ctx, log, func(string) string { return freeAddress("0") }, announce)
	}
	if !started && ctx.Err() != nil {
		return nil //nolint:nilerr // it was told to stop while it was starting
	}
	return err
}

func run(ctx context.Context, log io.Writer, address func(usualPort string) string, ready func(Tour)) (err error) {
	dir, remove, err := newFolder()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	country, till := sample.New(sample.Small), new(checkout)
	s := settings{Services: address("8080"), Admin: address("3366"), Gateway: address("8000"), Token: rand.Text(), ExchangeToken: rand.Text()}
	tour := Tour{
		URLs:    app.URLs{Services: "http://" + s.Services, Admin: "http://" + s.Admin, Gateway: "http://" + s.Gateway},
		Example: "http://" + s.Gateway + country.Example(), Folder: dir, Token: s.Token,
	}
	goods := catalogue{country.Towns()[:towns]}
	for listen, handler := range map[*string]http.Handler{&s.Shop: newShop(goods, tour, &storms{gateway: tour.Gateway, checkout: till}), &s.Checkout: till} {
		ln, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		*listen = ln.Addr().String()
		server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
		background.Go(func() { _ = server.Serve(ln) }) // it ends when it is closed
		defer server.Close()
	}

	configFile := filepath.Join(dir, "evenkeel.yaml")
	if err := errors.Join(country.WriteBook(filepath.Join(dir, "tariffs")), os.CopyFS(dir, schema), s.write(configFile)); err != nil {
		return err
	}
	if err := addSellers(ctx, configFile, log); err != nil {
		return err
	}
	return app.Run(ctx, app.Options{ConfigFile: configFile, Log: log, Ready: func(app.URLs) {
		background.Go(func() { bustle(ctx, goods, s) })
		ready(tour)
	}})
}

func (s settings) write(path string) error {
	file, err := os.Create(path) // in a folder that only its owner can open
	if err != nil {
		return err
	}
	return errors.Join(template.Must(template.New("").Parse(settingsTemplate)).Execute(file, s), file.Close())
}

// freeAddress returns the usual port on loopback or, if that is busy, another.
func freeAddress(usual string) string {
	for _, port := range []string{usual, "0"} {
		if ln, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port)); err == nil {
			defer ln.Close()
			return ln.Addr().String()
		}
	}
	return "127.0.0.1:" + usual // for the server to say why it cannot listen
}
