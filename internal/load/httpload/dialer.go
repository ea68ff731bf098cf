package httpload

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/net/idna"
)

// A dialer connects to the service. Its host is looked up once, so that a test measures no resolver.
type dialer struct {
	addresses []netip.AddrPort
	err       error        // why there are none
	working   atomic.Int32 // the address to try first
	tls       *tls.Config  // nil for plain HTTP
}

func newDialer(ctx context.Context, base URL, options *Options) *dialer {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	d := new(dialer)
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", base.hostname())
	if err != nil {
		d.err = causedError{noSuchHost, err}
	}
	for _, ip := range found {
		d.addresses = append(d.addresses, netip.AddrPortFrom(ip.Unmap(), base.port()))
	}
	// IPv4 first: where IPv6 is broken, it fails by silence.
	slices.SortStableFunc(d.addresses, func(a, b netip.AddrPort) int { return a.Addr().BitLen() - b.Addr().BitLen() })

	if base.origin.Scheme == "https" {
		d.tls = cmp.Or(options.TLS, new(tls.Config)).Clone()
		d.tls.ServerName = cmp.Or(d.tls.ServerName, base.hostname())
		d.tls.NextProtos = []string{"http/1.1"}
		if options.HTTP2 {
			d.tls.NextProtos = []string{"h2"}
		}
	}
	return d
}

// dial tries each address in turn, since localhost, say, has two and a server
// may listen on either. If all fail, it returns the first error.
func (d *dialer) dial(ctx context.Context) (net.Conn, error) {
	first, failed := int(d.working.Load()), d.err
	for i := range d.addresses {
		index := (first + i) % len(d.addresses)
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", d.addresses[index].String())
		if err == nil {
			d.working.Store(int32(index))
			return conn, nil
		}
		failed = cmp.Or(failed, err)
	}
	return nil, failed
}

// secure shakes hands, if the service takes TLS. It closes conn if that fails.
func (d *dialer) secure(ctx context.Context, conn net.Conn) (net.Conn, error) {
	if d.tls == nil {
		return conn, nil
	}
	secured := tls.Client(conn, d.tls)
	err := secured.HandshakeContext(ctx)
	if err == nil && d.tls.NextProtos[0] == "h2" && secured.ConnectionState().NegotiatedProtocol != "h2" {
		err = errors.New("the server does not offer HTTP/2")
	}
	if err != nil {
		_ = conn.Close()
		return nil, causedError{badTLS, err}
	}
	return secured, nil
}

// port returns 0 for one that is out of range.
func (u URL) port() uint16 {
	port, err := strconv.ParseUint(cmp.Or(u.origin.Port(), map[string]string{"http": "80", "https": "443"}[u.origin.Scheme]), 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

func (u URL) hostname() string {
	if ascii, err := idna.Lookup.ToASCII(u.origin.Hostname()); err == nil {
		return ascii
	}
	return u.origin.Hostname() // an IPv6 address, or a name with an underscore
}

func (u URL) hostHeader() string {
	if u.hostname() == u.origin.Hostname() {
		return u.origin.Host
	}
	return u.hostname() + u.origin.Host[len(u.origin.Hostname()):]
}
