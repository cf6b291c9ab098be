package handlers

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
)

// net/http sends a response through a 4 KB buffer, so a larger one takes two system calls and two
// packets, which adds a third to the cost of a cache hit. Between these sizes of body, the pieces are
// gathered and sent as one.
const (
	gatherFrom = 3 << 10
	gatherUpTo = 64 << 10
)

// stalledAfter is how long a client may leave a response unread before it is dropped, within half.
const stalledAfter = time.Minute

// conn is a connection that can hold back what is written to it, and that keeps its own write
// deadline: the server's WriteTimeout would set and clear a timer for every request. Only the
// goroutine that serves it writes, as is so in HTTP/1.
type conn struct {
	*net.TCPConn
	listener *connListener
	closed   atomic.Bool
	gathered *bytes.Buffer
	renewed  time.Time // the deadline
}

func (c *conn) Write(data []byte) (int, error) {
	if c.gathered != nil {
		return c.gathered.Write(data)
	}
	if time.Since(c.renewed) > stalledAfter/2 {
		c.renewed = time.Now()
		if err := c.TCPConn.SetWriteDeadline(c.renewed.Add(stalledAfter)); err != nil {
			return 0, err
		}
	}
	return c.TCPConn.Write(data)
}

// SetWriteDeadline keeps net/http from clearing the deadline after each response.
func (*conn) SetWriteDeadline(time.Time) error { return nil }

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
		c := &conn{TCPConn: accepted, listener: l}
		if l.open.Add(1) <= l.limit {
			return c, nil
		}
		l.refused.Add(1)
		_, _ = accepted.Write([]byte(tooManyConnections)) // it fits the socket's buffer, and is a courtesy
		_ = c.Close()
	}
}

type connKey struct{}

func withConn(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

var gatherBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func lengthOf(pieces [][]byte) (length int) {
	for _, piece := range pieces {
		length += len(piece)
	}
	return length
}

// writeAtOnce writes the whole body of a response.
func writeAtOnce(c *gin.Context, pieces ...[]byte) {
	if c.Request.Method == http.MethodHead {
		return
	}
	write := func() {
		for _, piece := range pieces {
			_, _ = c.Writer.Write(piece) // an error means that the client has gone
		}
	}
	var socket *conn
	if length := lengthOf(pieces); gatherFrom < length && length <= gatherUpTo {
		socket, _ = c.Request.Context().Value(connKey{}).(*conn)
	}
	if socket == nil {
		write()
		return
	}
	buffer := gatherBuffers.Get().(*bytes.Buffer)
	defer gatherBuffers.Put(buffer)
	buffer.Reset()
	socket.gathered = buffer
	write()
	c.Writer.Flush()
	socket.gathered = nil
	if _, err := socket.Write(buffer.Bytes()); err != nil {
		_ = socket.Close() // net/http believes that it was sent, and must not use the connection again
	}
}
