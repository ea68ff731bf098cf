package config

import (
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A KeyPair names the PEM files of a certificate, with its chain, and of its key.
type KeyPair struct {
	Cert Path `yaml:"cert"`
	Key  Path `yaml:"key"`
}

// Validate asks for both files.
func (p KeyPair) Validate() error {
	if p.Cert == "" || p.Key == "" {
		return errors.New("name both files, as in {cert: ./fullchain.pem, key: ./privkey.pem}")
	}
	return nil
}

// Load reads the files, and checks that they belong together.
func (p KeyPair) Load() (*tls.Certificate, error) {
	cert, certErr := ReadPEM(p.Cert)
	key, keyErr := ReadPEM(p.Key)
	if err := errors.Join(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s are not a certificate and its key: %w", p.Cert, p.Key, err)
	}
	return &pair, nil
}

// ReadPEM returns a file that holds at least one PEM block, less any byte order mark.
func ReadPEM(path Path) ([]byte, error) {
	text, err := readFile(string(path))
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, cause.Err)
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if block, _ := pem.Decode(text); err != nil || block == nil {
		return nil, fmt.Errorf(`%s is not PEM, which is text from "-----BEGIN" to "-----END"`, path)
	}
	return text, nil
}
