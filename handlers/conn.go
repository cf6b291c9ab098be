package handlers

import (
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// stalledAfter is how long a client may leave a response unread before it is dropped, within half.
const stalledAfter = time.Minute

// conn is a connection that seldom touches its timers. net/http moves the deadlines seven times for
// each request, which would be a twentieth of a cache hit.
type conn struct {
	*net.TCPConn
	listener *connListener
	opened   time.Time
	closed   atomic.Bool

	// Only the goroutine that serves the connection writes, as is so in HTTP/1.
	gathered *gathering
	renewed  time.Time // the write deadline

	mu sync.Mutex
	// The socket's read deadline is armed. While it is being read, that is never later than wanted.
	wanted, armed time.Time
	reading       bool
}

func (c *conn) Write(data []byte) (int, error) {
	if c.gathered != nil {
		return c.gathered.Write(data)
	}
	if err := c.renewWriteDeadline(); err != nil {
		return 0, err
	}
	return c.TCPConn.Write(data)
}

func (c *conn) renewWriteDeadline() error {
	if time.Since(c.renewed) < stalledAfter/2 {
		return nil
	}
	c.renewed = time.Now()
	return c.TCPConn.SetWriteDeadline(c.renewed.Add(stalledAfter))
}

// SetWriteDeadline keeps net/http from clearing the deadline after each response.
func (*conn) SetWriteDeadline(time.Time) error { return nil }

func (c *conn) SetReadDeadline(deadline time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wanted = deadline; c.reading {
		return c.arm()
	}
	return nil
}

// arm leaves a deadline that is too early as it is. Read goes on after it.
func (c *conn) arm() error {
	if c.wanted.IsZero() || !c.armed.IsZero() && !c.armed.After(c.wanted) {
		return nil
	}
	c.armed = c.wanted
	return c.TCPConn.SetReadDeadline(c.armed)
}

func (c *conn) Read(into []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A deadline from before the connection is how net/http calls a read off.
	for c.wanted.IsZero() || c.wanted.After(c.opened) {
		if err := c.arm(); err != nil {
			return 0, err
		}
		c.reading = true
		c.mu.Unlock()
		n, err := c.TCPConn.Read(into)
		c.mu.Lock()
		if c.reading = false; !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		c.armed = time.Time{}
		if c.TCPConn.SetReadDeadline(c.armed) != nil || !c.wanted.IsZero() && !time.Now().Before(c.wanted) {
			return n, err
		}
	}
	return 0, os.ErrDeadlineExceeded
}

func (c *conn) Close() error {
	if !c.closed.Swap(true) {
		c.listener.open.Add(-1)
	}
	return c.TCPConn.Close()
}

// connListener hands out conns, and turns away those beyond its limit.
type connListener struct {
	*net.TCPListener
	limit   int64
	open    atomic.Int64
	refused *atomic.Int64
}

const tooManyConnections = "HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"

func (l *connListener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		c := &conn{TCPConn: accepted, listener: l, opened: time.Now()}
		if l.open.Add(1) <= l.limit {
			return c, nil
		}
		l.refused.Add(1)
		_, _ = accepted.Write([]byte(tooManyConnections)) // it fits the socket's buffer, and is a courtesy
		_ = c.Close()
	}
}
