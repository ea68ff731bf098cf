// Package demo runs the services on made-up data.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/app"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
)

// A Tour is what a visitor needs to try the demo.
type Tour struct {
	app.URLs
	Example string `json:"example"` // a URL that returns priced points
	Reveal  string `json:"reveal"`  // a body for /v1/phones/reveal that shows each kind of number
	Book    string `json:"book"`    // its folder
	Token   string `json:"token"`   // with every service's scopes
}

// Run serves until ctx ends, and leaves nothing behind. It calls ready once
// requests are answered.
func Run(ctx context.Context, log io.Writer, ready func(Tour)) (err error) {
	dir, err := os.MkdirTemp("", "evenkeel-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	country := sample.New(sample.Small)
	tour := Tour{Book: filepath.Join(dir, "tariffs"), Token: rand.Text(), Reveal: revealExample}
	if err := country.WriteBook(tour.Book); err != nil {
		return err
	}
	configFile := filepath.Join(dir, "evenkeel.yaml")
	settings := fmt.Appendf(nil, settingsFormat, freeAddress("8080"), freeAddress("3366"), tour.Token)
	if err := os.WriteFile(configFile, settings, 0o600); err != nil {
		return err
	}
	if err := addSellers(ctx, configFile, log); err != nil {
		return err
	}
	return app.Run(ctx, app.Options{ConfigFile: configFile, Log: log, Ready: func(urls app.URLs) {
		tour.URLs, tour.Example = urls, urls.Services+country.Example()
		ready(tour)
	}})
}

const settingsFormat = `listen: %q
admin: {listen: %q}
log: {level: warn}
tokens:
  - {name: demo, secret: %q, scopes: ["delivery:manage", "phones:reveal", "phones:manage", "phones:route", "phones:real"]}
delivery: {tariffs: ./tariffs}
phones: {key_file: ./phones.key, region: US, anonymous_categories: [cars, property], viewer_quota: 20}
`

// freeAddress returns the usual port on loopback or, if that is busy, any.
func freeAddress(port string) string {
	address := net.JoinHostPort("127.0.0.1", port)
	ln, err := net.Listen("tcp", address)
	if err != nil {
		return "127.0.0.1:0"
	}
	ln.Close()
	return address
}
