package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"example.com/marquee/internal/rig"
)

type bench struct {
	counts      []int
	dir, inputs string
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) input(format string, count int) string {
	return filepath.Join(b.inputs, fmt.Sprint(count, ".", format))
}

func (b *bench) setUp(formats []string) (err error) {
	if b.dir, err = os.MkdirTemp("", "marquee-bench"); err != nil {
		return err
	}
	if b.inputs, err = filepath.Abs(cmp.Or(b.inputs, b.dir)); err != nil {
		return err
	}
	log.Print("building")
	// PostgreSQL runs as a user of its own.
	err = errors.Join(os.Chmod(b.dir, 0o755), os.MkdirAll(b.inputs, 0o700), rig.Build("", b.path("marquee")))
	for _, count := range b.counts {
		if err == nil {
			err = b.makeInputs(formats, count)
		}
	}
	return err
}

// makeInputs makes up notices as JSON Lines, and has Marquee export them in the other formats.
func (b *bench) makeInputs(formats []string, count int) error {
	missing := func(format string) bool {
		_, err := os.Stat(b.input(format, count))
		return err != nil
	}
	if missing("jsonl") {
		log.Printf("making up %d notices", count)
		if err := rig.WriteNotices(b.input("jsonl", count), count, 1); err != nil {
			return err
		}
	}
	steps := []step{{command: "import", file: b.input("jsonl", count)}}
	for _, format := range formats {
		if missing(format) {
			steps = append(steps, step{command: "export", file: b.input(format, count)})
		}
	}
	return b.inInstallation("embedded", func(settings map[string]string) (err error) {
		for _, s := range steps {
			if err == nil && len(steps) > 1 {
				_, err = b.measure(settings, s)
			}
		}
		return err
	})
}

// inInstallation runs do with the settings of a new, empty installation.
func (b *bench) inInstallation(mode string, do func(settings map[string]string) error) error {
	dir, err := os.MkdirTemp(b.dir, mode)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if mode == "embedded" {
		return do(map[string]string{"data_dir": dir})
	} else if mode != "shared" {
		return fmt.Errorf("%q is not embedded or shared", mode)
	}
	redis, redisURL, err := rig.Launcher{}.Redis(b.dir)
	if err != nil {
		return err
	}
	defer redis.End(os.Kill) //nolint:errcheck // being killed is its error
	postgres, databaseURL, err := rig.Launcher{}.Postgres(dir)
	if err != nil {
		return err
	}
	defer postgres.End(syscall.SIGQUIT) //nolint:errcheck // at once, as nothing in it is wanted
	return do(map[string]string{"database.url": databaseURL, "redis.url": redisURL})
}

type result struct {
	took      time.Duration
	megabytes int64
}

func (b *bench) measure(settings map[string]string, s step) (result, error) {
	cmd := rig.Launcher{}.Marquee(b.path("marquee"), b.dir, settings, s.command, s.file)
	start := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(start)
	if err != nil || !strings.Contains(string(output), s.want) {
		return result{}, errors.Join(err, fmt.Errorf("%s should print %q, and printed: %s", cmd, s.want, output))
	}
	return result{took, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * 1024 / 1e6}, nil
}

func (b *bench) close() {
	if err := os.RemoveAll(b.dir); err != nil {
		log.Print(err)
	}
}
