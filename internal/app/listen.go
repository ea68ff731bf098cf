package app

import (
	"errors"
	"fmt"
	"net"

	"github.com/evenkeel-go/evenkeel/internal/config"
)

func listen(setting string, address config.Address) (net.Listener, error) {
	ln, err := net.Listen("tcp", string(address))
	if err == nil {
		return ln, nil
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return nil, fmt.Errorf("cannot listen on %s: %w; free the port, or set %s to another address", address, err, setting)
}

func urlOf(ln net.Listener) string { return "http://" + ln.Addr().String() }
