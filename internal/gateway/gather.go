package gateway

import "sync"

// netHTTPBuffer is the size of the writer that net/http gives a connection. A reply that
// overflows it leaves in two system calls, and the second costs a tenth of proxying it.
const netHTTPBuffer = 4 << 10

// A gatherer joins a connection's writes into one.
type gatherer struct {
	mu   sync.Mutex // TLS may write from the goroutine that reads
	held *[]byte    // nil unless it is gathering
}

var gatherBuffers = sync.Pool{New: func() any { return new(make([]byte, 0, 2*relayBufferSize)) }}

// inOneWrite sends all that write does, which must be little, once it returns.
func (c *conn) inOneWrite(write func() error) error {
	held := gatherBuffers.Get().(*[]byte)
	defer gatherBuffers.Put(held)
	*held = (*held)[:0]
	c.mu.Lock()
	c.held = held
	c.mu.Unlock()

	err := write()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held = nil; err == nil {
		_, err = c.send(*held)
	}
	return err
}

func (c *conn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil {
		return c.send(p)
	}
	*c.held = append(*c.held, p...)
	return len(p), nil
}
