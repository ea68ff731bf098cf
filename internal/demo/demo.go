// Package demo runs the services on made-up data.
package demo

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/app"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
)

// A Tour is what a visitor can try, all through the gateway.
type Tour struct {
	app.URLs
	Example string `json:"example"` // a URL that returns priced points
	Reveal  string `json:"reveal"`  // a body for /v1/phones/reveal that shows each kind of number
	Query   string `json:"query"`   // a body for /graphql
	Folder  string `json:"folder"`  // with the config, the book, the schema and the data
	Token   string `json:"token"`   // with every service's scopes
}

const queryExample = `{"query":"{ listings(limit: 2) { title seller { name rating { stars } } delivery { priceMinor } phone { kind display } } }"}`

//go:embed schema
var schema embed.FS

// Run serves until ctx ends, and leaves nothing behind. It calls ready once
// requests are answered.
func Run(ctx context.Context, log io.Writer, ready func(Tour)) (err error) {
	dir, err := os.MkdirTemp("", "evenkeel-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	country := sample.New(sample.Small)
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	shop := &http.Server{Handler: newShop(country.Capital()), ReadHeaderTimeout: time.Minute}
	go shop.Serve(ln) //nolint:errcheck // it ends when it is closed
	defer shop.Close()

	tour := Tour{Folder: dir, Token: rand.Text(), Reveal: revealExample, Query: queryExample}
	configFile := filepath.Join(dir, "evenkeel.yaml")
	settings := fmt.Appendf(nil, settingsFormat, freeAddress("8080"), freeAddress("3366"), freeAddress("8000"), tour.Token, ln.Addr())
	if err := errors.Join(country.WriteBook(filepath.Join(dir, "tariffs")), os.CopyFS(dir, schema), os.WriteFile(configFile, settings, 0o600)); err != nil {
		return err
	}
	if err := addSellers(ctx, configFile, log); err != nil {
		return err
	}
	return app.Run(ctx, app.Options{ConfigFile: configFile, Log: log, Ready: func(urls app.URLs) {
		tour.URLs, tour.Example = urls, urls.Gateway+country.Example()
		ready(tour)
	}})
}

const settingsFormat = `listen: %[1]q
admin: {listen: %[2]q}
log: {level: warn}
tokens:
  - {name: demo, secret: %[4]q, scopes: ["delivery:manage", "phones:reveal", "phones:manage", "phones:route", "phones:real"]}
delivery: {tariffs: ./tariffs}
phones: {key_file: ./phones.key, region: US, anonymous_categories: [cars, property], viewer_quota: 50}
collector: {trusted_proxies: [127.0.0.1]}
gateway:
  listen: %[3]q
  routes:
    - {path: /graphql, graphql: ./schema}
    - {path: /v1/delivery/, name: delivery, to: ["http://%[1]s"], cache: 1s}
    - {path: /, to: ["http://%[1]s"]}
    - {name: shop, internal: true, to: ["http://%[5]s"]}
    - {name: phones, internal: true, to: ["http://%[1]s"], request_headers: {set: {Authorization: "Bearer %[4]s"}}}
`

// freeAddress returns the usual port on loopback or, if that is busy, another.
func freeAddress(usual string) string {
	for _, port := range []string{usual, "0"} {
		if ln, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port)); err == nil {
			defer ln.Close()
			return ln.Addr().String()
		}
	}
	return "127.0.0.1:0" // for the server to say why it cannot listen
}
