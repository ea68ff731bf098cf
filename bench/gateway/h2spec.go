package main

import (
	"crypto/x509"
	"encoding/pem"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// h2spec runs the suite against the gateway, and against a bare net/http server, which
// shows what failures are the gateway's own.
func (b *bench) h2spec() error {
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, "a page of a few bytes")
	})
	backend, bare := httptest.NewServer(page), httptest.NewUnstartedServer(page)
	defer backend.Close()
	bare.EnableHTTP2, bare.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	bare.StartTLS()
	defer bare.Close()
	if err := b.writeKeyPair(bare); err != nil {
		return err
	}
	ours, err := b.serve("0,1", fmt.Sprintf("to: [%q]", backend.URL), "tls: [{cert: cert.pem, key: key.pem}]")
	if err != nil {
		return err
	}
	defer ours.Stop()

	for _, side := range [][2]string{{"the gateway", ours.Gateway}, {"a bare net/http server", bare.URL}} {
		passed, failed, err := b.runH2spec(side[1])
		if err != nil {
			return err
		}
		b.Note("Cases of h2spec passed by "+side[0], measure.Series{float64(passed)}, "",
			fmt.Sprintf("of %d; failed: %s", passed+len(failed), strings.Join(failed, "; ")))
	}
	return nil
}

func (b *bench) writeKeyPair(server *httptest.Server) error {
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	write := func(name, kind string, der []byte) error {
		return os.WriteFile(filepath.Join(b.Dir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
	}
	return errors.Join(err, write("cert.pem", "CERTIFICATE", server.Certificate().Raw), write("key.pem", "PRIVATE KEY", key))
}

func (b *bench) runH2spec(address string) (passed int, failed []string, _ error) {
	u, err := url.Parse(address)
	if err != nil {
		return 0, nil, err
	}
	file := filepath.Join(b.Dir, u.Port()+".xml")
	_, runErr := exec.Command("h2spec", "--tls", "--insecure", "--host", u.Hostname(), "--port", u.Port(), "--junit-report", file).Output()
	text, err := os.ReadFile(file)
	if err != nil { // a case that fails is also an error of the command, but leaves a report
		return 0, nil, fmt.Errorf("put h2spec on the PATH: %w", errors.Join(runErr, err))
	}
	var report struct {
		Cases []struct {
			Section string    `xml:"package,attr"`
			Name    string    `xml:"classname,attr"`
			Failure *struct{} `xml:"failure"`
			Error   *struct{} `xml:"error"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	err = xml.Unmarshal(text, &report)
	for _, c := range report.Cases {
		if c.Failure != nil || c.Error != nil {
			failed = append(failed, c.Section+" "+c.Name)
		} else if c.Skipped == nil {
			passed++
		}
	}
	return passed, failed, err
}
