package handlers

import (
	"bytes"
	"context"
	"net"
	"sync"

	"github.com/gin-gonic/gin"
)

// net/http sends a response through a 4 KB buffer, so a larger one takes two system calls and two
// packets, which is a third of the cost of a cache hit. Between these sizes of body, the pieces are
// gathered and sent as one.
const (
	gatherFrom = 3 << 10
	gatherUpTo = 64 << 10
)

// gatheringConn is a connection that can hold back what is written to it. Only the goroutine that
// serves it writes, as is so in HTTP/1.
type gatheringConn struct {
	*net.TCPConn
	gathered *bytes.Buffer
}

func (c *gatheringConn) Write(data []byte) (int, error) {
	if c.gathered != nil {
		return c.gathered.Write(data)
	}
	return c.TCPConn.Write(data)
}

type gatheringListener struct {
	*net.TCPListener
}

func (l gatheringListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &gatheringConn{TCPConn: conn}, nil
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

var gatherBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// writeAtOnce writes the whole body of a response. An error means that the client has gone.
func writeAtOnce(c *gin.Context, body []byte) {
	var conn *gatheringConn
	if gatherFrom < len(body) && len(body) <= gatherUpTo {
		conn, _ = c.Request.Context().Value(connKey{}).(*gatheringConn)
	}
	if conn == nil {
		_, _ = c.Writer.Write(body)
		return
	}
	buffer := gatherBuffers.Get().(*bytes.Buffer)
	defer gatherBuffers.Put(buffer)
	buffer.Reset()
	conn.gathered = buffer
	_, _ = c.Writer.Write(body)
	c.Writer.Flush()
	conn.gathered = nil
	if _, err := conn.Write(buffer.Bytes()); err != nil {
		_ = conn.Close() // net/http believes that it was sent, and must not use the connection again
	}
}
