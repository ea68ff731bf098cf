package cli

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// tlsFlags are those of a command that is a client.
type tlsFlags struct {
	CA         string `name:"ca" aliases:"cacert,ca-file" placeholder:"FILE" help:"Trust the certificates in this PEM file, and no others."`
	Cert       string `placeholder:"FILE" help:"Present this client certificate."`
	Key        string `placeholder:"FILE" help:"Its key, if that is not in the same file."`
	ServerName string `placeholder:"HOST" help:"Ask TLS for this name, and not the URL's."`
	Insecure   bool   `short:"k" help:"Accept any certificate."`
}

func (f *tlsFlags) check() error {
	if f.Key != "" && f.Cert == "" {
		return errors.New("--key needs its --cert")
	}
	return nil
}

func (f *tlsFlags) config() (*tls.Config, error) {
	settings := &tls.Config{ServerName: f.ServerName, InsecureSkipVerify: f.Insecure}
	if f.CA != "" {
		text, err := readPEM(f.CA)
		if err != nil {
			return nil, inFlag("ca", err)
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("--ca: %s holds no PEM certificate", f.CA)
		}
	}
	if f.Cert != "" {
		pair, err := f.keyPair()
		if err != nil {
			return nil, err
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

func (f *tlsFlags) keyPair() (pair tls.Certificate, err error) {
	cert, certErr := readPEM(f.Cert)
	key, keyErr := readPEM(cmp.Or(f.Key, f.Cert))
	if err := cmp.Or(inFlag("cert", certErr), inFlag("key", keyErr)); err != nil {
		return pair, err
	}
	if f.Key == "" && !bytes.Contains(key, []byte("PRIVATE KEY-----")) {
		return pair, fmt.Errorf("--cert: %s holds no private key; give its file with --key", f.Cert)
	}
	pair, err = tls.X509KeyPair(cert, key)
	return pair, inFlag("cert", err)
}

// readPEM undoes what Notepad and PowerShell do to a file.
func readPEM(name string) ([]byte, error) {
	text, err := os.ReadFile(name)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}
