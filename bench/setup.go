package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/marquee/internal/rig"
)

// The server under test has one processor, and the load has the other.
var (
	serverCore = rig.Launcher{"taskset", "-c", "0"}
	loadCore   = rig.Launcher{"taskset", "-c", "1"}
)

type bench struct {
	options
	dir         string
	redis       *rig.Process
	redisURL    string
	databaseURL string
	token       string
	marquee     target

	importTook, startTook time.Duration
	started               []*rig.Process
}

// A target is a server to measure.
type target struct {
	name    string
	url     string
	process *rig.Process
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) setUp() (err error) {
	if b.dir, err = os.MkdirTemp("", "marquee-bench"); err != nil {
		return err
	}
	log.Print("building")
	err = errors.Join(
		os.Chmod(b.dir, 0o755), // PostgreSQL and Varnish run as users of their own
		os.Mkdir(b.path("postgres"), 0o700),
		os.WriteFile(b.path("load.lua"), loadScript, 0o600),
		rig.Build("", b.path("marquee")),
		rig.Build("/bench/baseline", b.path("baseline")),
	)
	if err == nil && b.notices == "" {
		b.notices = b.path("notices.jsonl")
		err = rig.WriteNotices(b.notices, b.count, 1)
	}
	if err != nil {
		return err
	}
	settings, err := b.startStores()
	if err != nil {
		return err
	}
	if err := b.importNotices(settings); err != nil {
		return err
	}

	start := time.Now()
	b.marquee.name, b.marquee.url = "Marquee", "http://"+settings["http.addr"]
	b.marquee.process, err = b.keep(rig.Start(serverCore.Marquee(b.path("marquee"), b.dir, settings), b.dir, rig.Answering(b.marquee.url+"/readyz")))
	b.startTook = time.Since(start)
	return err
}

// startStores returns Marquee's settings. They are the defaults, but for what the load needs.
func (b *bench) startStores() (map[string]string, error) {
	b.token = rand.Text() + rand.Text()
	settings := map[string]string{
		"http.addr": rig.FreeAddr(), "http.trusted_proxies": "127.0.0.1", "admin.token": b.token,
		"ratelimit.rate": "1000000", "ratelimit.burst": "1000000", "auth.external.secret": b.token, "auth.registration": "on",
		"http.stop_delay": "0s",
	}
	// A design pays for the Redis and the PostgreSQL that it uses, unless they are set apart.
	core := serverCore
	if b.apart {
		core = loadCore
	}
	redis, url, err := core.Redis(b.dir)
	b.redis, b.redisURL = redis, url
	if _, err := b.keep(redis, err); err != nil || b.embedded {
		return settings, err
	}
	postgres, url, err := core.Postgres(b.path("postgres"))
	b.databaseURL, settings["database.url"], settings["redis.url"] = url, url, b.redisURL
	_, err = b.keep(postgres, err)
	return settings, err
}

func (b *bench) importNotices(settings map[string]string) error {
	log.Print("importing")
	file, err := filepath.Abs(b.notices)
	if err != nil {
		return err
	}
	start := time.Now()
	output, err := rig.Launcher{}.Marquee(b.path("marquee"), b.dir, settings, "import", file).CombinedOutput()
	b.importTook = time.Since(start)
	if err == nil {
		_, err = fmt.Sscanf(string(output), "%d created", &b.count)
	}
	if err != nil {
		return fmt.Errorf("import: %w: %s", err, output)
	}
	return nil
}

// varnishConfig caches everything, whatever Marquee says. Compression is left to Vary, so that
// Varnish holds both forms and never has to decompress.
const varnishConfig = `vcl 4.1;
backend default { .host = "%s"; }
sub vcl_backend_response { set beresp.ttl = 1h; return (deliver); }
`

// startPeers starts bare Gin, Varnish and the textbook design for one path.
func (b *bench) startPeers(path string) ([]target, error) {
	if err := os.WriteFile(b.path("varnish.vcl"), fmt.Appendf(nil, varnishConfig, b.marquee.url[len("http://"):]), 0o644); err != nil {
		return nil, err
	}
	var peers []target
	for _, peer := range []struct {
		name    string
		command []string // which the address ends
	}{
		{"Bare Gin", []string{b.path("baseline"), "-origin", b.marquee.url, "-path", path, "-addr"}},
		{"Varnish", []string{"varnishd", "-F", "-f", b.path("varnish.vcl"), "-n", b.path("varnish"), "-T", "none", "-p", "http_gzip_support=off", "-a"}},
		{"Textbook", []string{b.path("baseline"), "-origin", b.marquee.url, "-redis", b.redisURL, "-addr"}},
	} {
		addr := rig.FreeAddr()
		process, err := b.keep(rig.Start(serverCore.Command(peer.command[0], append(peer.command[1:], addr)...), b.dir, rig.Answering("http://"+addr+path)))
		if err != nil {
			return nil, err
		}
		peers = append(peers, target{peer.name, "http://" + addr, process})
	}
	return peers, nil
}

func (b *bench) keep(p *rig.Process, err error) (*rig.Process, error) {
	if err == nil {
		b.started = append(b.started, p)
	}
	return p, err
}

func (b *bench) close() {
	for _, p := range slices.Backward(b.started) {
		_ = p.End(os.Interrupt) // how it ends no longer matters
	}
	if err := os.RemoveAll(b.dir); err != nil {
		log.Print(err)
	}
}
