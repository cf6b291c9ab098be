package cli

import (
	"net"
	"os"
	"runtime/debug"

	"example.com/marquee/internal/node"
)

// TuneCollector lets the heap grow by half between collections rather than double, unless GOGC is
// set. Most of a node's heap is text and postings, which cost the collector nothing to keep.
func TuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

// Greet logs where and how a node is serving.
func Greet(n *node.Node, addr net.Addr) {
	mode := []any{"mode", "shared"}
	if n.Config.Embedded() {
		mode = []any{"mode", "embedded", "data_dir", n.Config.DataDir}
	}
	url := "http://" + addr.String()
	n.Log.Info("Marquee is serving", append(append([]any{"url", url, "docs", url + "/docs"}, mode...), "timezone", n.Zone, "version", Version())...)
	if n.Config.Admin.Token == "" {
		n.Log.Info("the admin routes are closed; set MARQUEE_ADMIN_TOKEN to 32 or more characters to open them")
	}
}
