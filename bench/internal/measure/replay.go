package measure

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Replay sends n GET requests, going round the paths, over connections that each
// wait for a reply before the next request. Every reply must be a 200. It
// returns the mean size of their bodies.
func Replay(url string, paths []string, n, connections int) (meanSize int, err error) {
	var next, received atomic.Int64
	var group errgroup.Group
	for range connections {
		group.Go(func() error {
			conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
			if err != nil {
				return err
			}
			defer conn.Close()
			if err := conn.SetDeadline(time.Now().Add(5 * time.Minute)); err != nil {
				return err
			}
			replies := bufio.NewReaderSize(conn, 64<<10)
			var request []byte
			for i := next.Add(1); i <= int64(n); i = next.Add(1) {
				path := paths[int(i-1)%len(paths)]
				request = append(append(append(request[:0], "GET "...), path...), " HTTP/1.1\r\nHost: bench\r\n\r\n"...)
				if _, err := conn.Write(request); err != nil {
					return err
				}
				size, err := skipReply(replies)
				if err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
				received.Add(int64(size))
			}
			return nil
		})
	}
	err = group.Wait()
	return int(received.Load()) / n, err
}

func skipReply(r *bufio.Reader) (size int, err error) {
	line, err := r.ReadSlice('\n')
	if err == nil && !bytes.HasPrefix(line, []byte("HTTP/1.1 200 ")) {
		return 0, fmt.Errorf("the reply is %q", line)
	}
	for err == nil && len(line) > len("\r\n") {
		if length, ok := bytes.CutPrefix(line, []byte("Content-Length: ")); ok {
			if size, err = strconv.Atoi(string(bytes.TrimSpace(length))); err != nil {
				return 0, err
			}
		}
		line, err = r.ReadSlice('\n')
	}
	if err != nil {
		return 0, err
	}
	return r.Discard(size)
}
