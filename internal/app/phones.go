package app

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/phones"
)

func newPhones(h host) *phones.Service { return phones.New(h.dir, h.db, h.log) }

// PhonesSite reads from a config file where the phones service keeps its data, and
// how to call the server that runs on that file. The caller closes its DB.
func PhonesSite(configFile string, log io.Writer) (*phones.Site, error) {
	s, err := loadSettings(configFile, catalogue)
	if err != nil {
		return nil, err
	}
	if s.Phones == nil {
		return nil, fmt.Errorf("%s has no phones section; add %q", configFile, phonesExample)
	}
	var level slog.LevelVar
	level.Set(slog.LevelWarn)
	site := &phones.Site{Config: *s.Phones, Dir: s.folderOf("phones"), Log: newLogger(log, &level), ServerURL: localURL(s.Listen), Progress: func(int, int) {}}
	for _, token := range s.Tokens {
		if token.Grants(phones.ManageScope) {
			site.Token = token.Secret
			break
		}
	}
	site.DB, err = s.openPool(site.Log)
	return site, err
}

// localURL is how this machine reaches a listener.
func localURL(address config.Address) string {
	host, port, _ := net.SplitHostPort(string(address)) // it was checked when it was read
	if ip, err := netip.ParseAddr(host); host == "" || err == nil && ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
