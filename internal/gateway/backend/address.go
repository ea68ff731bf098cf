package backend

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// An Address names a server, such as http://10.0.0.7:9001. The scheme h2c is
// HTTP/2 without TLS, as gRPC servers speak.
type Address struct {
	scheme   string
	host     string // as typed, for a Host header
	hostPort string
}

var usualPorts = map[string]string{"http": "80", "h2c": "80", "https": "443"}

func (a Address) String() string { return a.scheme + "://" + a.hostPort }

// UnmarshalText looks no name up.
func (a *Address) UnmarshalText(text []byte) error {
	u, err := url.Parse(string(text))
	switch {
	case strings.Contains(string(text), "@"):
		return errors.New("a back end's URL cannot hold a password; set Authorization under request_headers")
	case err != nil || usualPorts[u.Scheme] == "" || u.Hostname() == "":
		return fmt.Errorf("expected a URL such as http://127.0.0.1:9001, https://… or h2c://…, but found %q", text)
	case u.Path != "" && u.Path != "/" || u.RawQuery != "" || u.Fragment != "":
		return fmt.Errorf("%q has a path or query, but a back end gets those of the request; write %s://%s", text, u.Scheme, u.Host)
	}
	port := cmp.Or(u.Port(), usualPorts[u.Scheme])
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return fmt.Errorf("expected a port from 1 to 65535, but found %q", port)
	}
	*a = Address{u.Scheme, u.Host, net.JoinHostPort(strings.ToLower(u.Hostname()), port)}
	return nil
}
