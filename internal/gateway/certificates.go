package gateway

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/evenkeel-go/evenkeel/internal/config"
)

// rereadInterval is the least time between two readings of the files.
const rereadInterval = time.Second

// certificates follow their files, so that a renewal needs no reload.
type certificates struct {
	files   []config.KeyPair
	log     *slog.Logger
	loaded  []atomic.Pointer[tls.Certificate]
	rereads *rate.Limiter
	warning rate.Sometimes
}

func loadCertificates(files []config.KeyPair, log *slog.Logger) (*certificates, error) {
	c := &certificates{
		files: files, log: log, loaded: make([]atomic.Pointer[tls.Certificate], len(files)),
		rereads: rate.NewLimiter(rate.Every(rereadInterval), 1), warning: rate.Sometimes{Interval: time.Minute},
	}
	return c, c.read()
}

// read keeps the old certificate of a pair that is at fault, as one is midway through a renewal.
func (c *certificates) read() (fault error) {
	for i, pair := range c.files {
		if cert, err := pair.Load(); err != nil {
			fault = fmt.Errorf("tls: %w", err)
		} else {
			c.loaded[i].Store(cert)
		}
	}
	return fault
}

// choose returns the first certificate that suits the client, or else the first of all.
func (c *certificates) choose(hello *tls.ClientHelloInfo) *tls.Certificate {
	if c.rereads.Allow() {
		if err := c.read(); err != nil {
			c.warning.Do(func() { c.log.Warn("a certificate cannot be read again, so the old one stays", "error", err) })
		}
	}
	for i := range c.loaded {
		if cert := c.loaded[i].Load(); hello.SupportsCertificate(cert) == nil {
			return cert
		}
	}
	return c.loaded[0].Load()
}
