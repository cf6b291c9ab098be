package config

import (
	"errors"
	"log/slog"
	"net/netip"
	"time"
)

// Config holds every setting. config.yaml describes them.
type Config struct {
	HTTP struct {
		Addr           string
		TrustedProxies []netip.Prefix
		CORSOrigins    []string
	}
	DataDir  string
	Timezone string
	Database struct {
		URL            string
		MaxConnections int
	}
	Redis struct {
		URL     string
		Mode    string
		Prefix  string
		Timeout time.Duration
	}
	Admin struct {
		Token string
	}
	Cache struct {
		MemoryMB     int
		TTL          time.Duration
		StaleIfError time.Duration
	}
	Log struct {
		Level slog.Level
	}
}

// A setting is a key's default, as it would be typed, and the function that parses and stores it.
type setting struct {
	key     string
	initial string
	set     func(value string) error
}

func (c *Config) settings() []setting {
	return []setting{
		{"http.addr", "127.0.0.1:8080", into(&c.HTTP.Addr, listenAddress)},
		{"http.trusted_proxies", "", into(&c.HTTP.TrustedProxies, listOf(network))},
		{"http.cors_origins", "", into(&c.HTTP.CORSOrigins, listOf(origin))},
		{"data_dir", "./data", into(&c.DataDir, matching(`.`, "must name a folder"))},
		{"timezone", "", into(&c.Timezone, zoneName)},
		{"database.url", "", into(&c.Database.URL, anyText)},
		{"database.max_connections", "16", into(&c.Database.MaxConnections, integer(2, 1000))},
		{"redis.url", "", into(&c.Redis.URL, anyText)},
		{"redis.mode", "standalone", into(&c.Redis.Mode, oneOf("standalone"))},
		{"redis.prefix", "marquee", into(&c.Redis.Prefix, matching(`^[\w.:-]+$`, "must be letters, digits and any of _.:-"))},
		{"redis.timeout", "100ms", into(&c.Redis.Timeout, duration(time.Millisecond))},
		{"admin.token", "", into(&c.Admin.Token, matching(`^([!-~]{32,})?$`, "must be 32 or more ASCII characters, without spaces"))},
		{"cache.memory_mb", "64", into(&c.Cache.MemoryMB, integer(1, 1<<20))},
		{"cache.ttl", "5m", into(&c.Cache.TTL, duration(time.Second))},
		{"cache.stale_if_error", "5m", into(&c.Cache.StaleIfError, duration(0))},
		{"log.level", "info", into(&c.Log.Level, logLevel)},
	}
}

// Embedded reports whether SQL and Redis run inside the process.
func (c *Config) Embedded() bool {
	return c.Database.URL == ""
}

// check holds the rules that span settings.
func (c *Config) check() error {
	if (c.Database.URL == "") != (c.Redis.URL == "") {
		return errors.New("set both database.url and redis.url, or neither for embedded mode")
	}
	return nil
}
