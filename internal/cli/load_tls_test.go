package cli

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// selfSignedPEM returns a certificate for that name alone, and its key.
func selfSignedPEM(t *testing.T, name string) (cert, key string) {
	public, private, keyErr := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	if err = errors.Join(keyErr, certErr, err); err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

// A lingeringListener's connections read on after they are closed. To close with
// bytes unread sends a reset, which can overtake the alert that refuses a client.
type lingeringListener struct{ net.Listener }

func (l lingeringListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return lingeringConn{conn.(*net.TCPConn)}, nil
}

type lingeringConn struct{ *net.TCPConn }

func (c lingeringConn) Close() error {
	err := c.CloseWrite()
	go func() {
		_, _ = io.Copy(io.Discard, c.TCPConn) // until the client closes
		c.TCPConn.Close()
	}()
	return err
}

func TestLoadTLSFlags(t *testing.T) {
	serverCert, serverKey := selfSignedPEM(t, "shop.test")
	cert, key := selfSignedPEM(t, "client.test")
	dir := testenv.Folder(t, map[string]string{
		"ca": serverCert, "cert": cert, "key": key, "both": cert + key, "other-key": serverKey,
		"notepad": "\uFEFF" + strings.ReplaceAll(cert+key, "\n", "\r\n"),
	})
	pair, err := tls.X509KeyPair([]byte(serverCert), []byte(serverKey))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s>%s;", r.TLS.PeerCertificates[0].DNSNames[0], r.TLS.ServerName)
	}))
	server.TLS = &tls.Config{
		Certificates: []tls.Certificate{pair}, NextProtos: []string{"h2", "http/1.1"},
		ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(),
	}
	server.TLS.ClientCAs.AppendCertsFromPEM([]byte(cert))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Listener = lingeringListener{server.Listener}
	server.StartTLS()
	defer server.Close()

	run := func(flags string) (status int, stdout, stderr string) {
		args := []string{"load", server.URL, "--json", "--clients", "1", "--requests", "1"}
		for flag := range strings.FieldsSeq(flags) {
			args = append(args, strings.Replace(flag, "DIR", dir, 1))
		}
		var out, errOut strings.Builder
		return Main(args, nil, &out, &errOut), out.String(), errOut.String()
	}
	for flags, failure := range map[string]string{
		"--ca DIR/ca --server-name shop.test --cert DIR/cert --key DIR/key --expect-body client.test>shop.test;": "",
		"--insecure --cert DIR/both --expect-body client.test>;":                                                 "",
		"--insecure --cert DIR/notepad --server-name any.test --expect-body client.test>any.test;":               "",

		"--ca DIR/ca --cert DIR/both":                           "127.0.0.1",
		"--ca DIR/ca --cert DIR/both --server-name other.test":  "not other.test",
		"--ca DIR/cert --cert DIR/both --server-name shop.test": "unknown authority",
		"--ca DIR/ca --server-name shop.test":                   "certificate required",
	} {
		for _, protocol := range []string{"", " --http2"} {
			var r load.Result
			_, stdout, stderr := run(flags + protocol)
			if err := json.Unmarshal([]byte(stdout), &r); err != nil || (r.OK == 1) != (failure == "") || !strings.Contains(r.ErrorExamples["tls"], failure) {
				t.Errorf("%s: %v %s", flags+protocol, r.Err(), stderr)
			}
		}
	}
	for flags, says := range map[string]string{
		"--key DIR/key":                       "--key needs its --cert",
		"--cert DIR/cert":                     "holds no private key; give its file with --key",
		"--cert DIR/cert --key DIR/missing":   "--key: ",
		"--cert DIR/cert --key DIR/other-key": "does not match",
	} {
		if status, _, stderr := run(flags); status == 0 || !strings.Contains(stderr, says) {
			t.Errorf("%s: exit status %d, and %q", flags, status, stderr)
		}
	}
}
