package access

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"unsafe"
)

// Proxies is the setting trusted_proxies: those whose word is taken for where a
// request came from. With none, the client is whoever holds the connection.
type Proxies []Network

// A Network is an address, such as 10.0.0.7, or a range, such as 10.0.0.0/8.
type Network struct{ prefix netip.Prefix }

func (n Network) String() string { return n.prefix.String() }

// UnmarshalText looks no name up.
func (n *Network) UnmarshalText(text []byte) error {
	prefix, err := netip.ParsePrefix(string(text))
	if addr, addrErr := netip.ParseAddr(string(text)); addrErr == nil {
		prefix, err = addr.Prefix(addr.BitLen())
	}
	if err != nil {
		return fmt.Errorf("expected an address such as 10.0.0.7, or a range such as 10.0.0.0/8, but found %q", text)
	}
	if mapped := prefix.Bits() - 96; prefix.Addr().Is4In6() && mapped >= 0 {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), mapped)
	}
	n.prefix = prefix.Masked()
	return nil
}

// Trusts reports whether an address is a listed proxy's.
func (ps Proxies) Trusts(addr netip.Addr) bool {
	addr = plain(addr)
	return slices.ContainsFunc(ps, func(n Network) bool { return n.prefix.Contains(addr) })
}

// ClientOf returns the address of a request's client, as [Proxies.Client] does.
// It is the zero Addr if the connection has none.
func (ps Proxies) ClientOf(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	return client(ps, peer.Addr(), func(name string) []string { return r.Header[name] }, func(line string) string { return line })
}

// Client returns the address of the client of a request that came from peer. It
// allocates nothing, unless a header is malformed.
//
// Behind a listed proxy it reads X-Forwarded-For, or failing that Forwarded, or
// X-Real-Ip, through lines, which returns all the lines of a header. It goes from
// the last hop back, and stops at the first that is not listed: whatever comes
// before that one is only the client's word.
func (ps Proxies) Client(peer netip.Addr, lines func(name string) [][]byte) netip.Addr {
	// No part of these strings outlives the call: an Addr without a zone holds none.
	return client(ps, peer, lines, func(line []byte) string { return unsafe.String(unsafe.SliceData(line), len(line)) })
}

func client[Line any](ps Proxies, peer netip.Addr, linesOf func(string) []Line, text func(Line) string) netip.Addr {
	nearest := plain(peer)
	if !ps.Trusts(nearest) {
		return nearest
	}
	for _, name := range [...]string{"X-Forwarded-For", "Forwarded", "X-Real-Ip"} {
		lines := linesOf(name)
		for _, line := range slices.Backward(lines) {
			for rest := text(line); rest != ""; {
				comma := strings.LastIndexByte(rest, ',')
				hop := strings.TrimSpace(rest[comma+1:])
				if rest = rest[:max(comma, 0)]; hop == "" {
					continue
				}
				addr, ok := parseHop(hop, name == "Forwarded")
				if !ok {
					return nearest
				}
				if nearest = addr; !ps.Trusts(addr) {
					return addr
				}
			}
		}
		if len(lines) > 0 {
			break
		}
	}
	return nearest
}

// parseHop reads an address with or without a port, or an element of RFC 7239.
func parseHop(hop string, isElement bool) (netip.Addr, bool) {
	if isElement {
		hop = forParameter(hop)
	}
	if inner, ok := strings.CutPrefix(hop, "["); ok {
		hop, _, _ = strings.Cut(inner, "]")
	} else if strings.Count(hop, ":") == 1 {
		hop, _, _ = strings.Cut(hop, ":")
	}
	hop, _, _ = strings.Cut(hop, "%")
	addr, err := netip.ParseAddr(hop)
	return addr.Unmap(), err == nil
}

func forParameter(element string) string {
	for pair := range strings.SplitSeq(element, ";") {
		if name, value, _ := strings.Cut(strings.TrimSpace(pair), "="); strings.EqualFold(name, "for") {
			return strings.Trim(value, `"`)
		}
	}
	return ""
}

func plain(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }
