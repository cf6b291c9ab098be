package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/marquee/internal/rig"
)

// The server under test has one processor, and the load has the other.
var (
	serverCore = rig.Launcher{"taskset", "-c", "0"}
	loadCore   = rig.Launcher{"taskset", "-c", "1"}
)

// A bench is an installation that is full of notices and serving.
type bench struct {
	*run
	*rig.Workspace
	embedded bool
	count    int // of its notices
	settings map[string]string
	token    string
	marquee  target
	// An embedded installation has a Redis too, for the textbook design alone.
	redis, postgres *rig.Process
	redisURL        string

	importing, starting command
}

// A target is a server to measure.
type target struct {
	name    string
	url     string
	process *rig.Process
}

// open imports a file of notices, or without one makes count of them up, and starts a node.
func (r *run) open(mode, notices string, count int) (_ *bench, err error) {
	b := &bench{run: r, embedded: mode == embeddedMode}
	if b.Workspace, err = rig.NewWorkspace(); err != nil {
		return nil, err
	}
	if notices == "" {
		notices = r.programs.Path(fmt.Sprint(count, ".jsonl"))
		if _, err = os.Stat(notices); err != nil {
			err = rig.WriteNotices(notices, count, 8)
		}
	}
	log.Printf("starting an installation: %s, %s", mode, filepath.Base(notices))
	for _, step := range []func() error{b.startStores, func() error { return b.importNotices(notices) }, b.startFirstNode} {
		if err == nil {
			err = step()
		}
	}
	if err != nil {
		b.close()
	}
	return b, err
}

// startStores also chooses Marquee's settings. They are the defaults, but for what the load needs.
func (b *bench) startStores() (err error) {
	b.token = rand.Text() + rand.Text()
	b.settings = map[string]string{
		"data_dir": b.Path("data"), "http.trusted_proxies": "127.0.0.1", "http.stop_delay": "0s", "admin.token": b.token,
		"ratelimit.rate": "1000000", "ratelimit.burst": "1000000", "auth.external.secret": b.token, "auth.registration": "on",
	}
	// A design pays for the Redis and the PostgreSQL that it uses, unless they are set apart.
	core := serverCore
	if b.apart {
		core = loadCore
	}
	if b.redis, b.redisURL, err = b.Redis(core); err != nil || b.embedded {
		return err
	}
	var flags []string
	if b.plans != "" {
		flags = []string{"--session-preload-libraries=auto_explain", "--auto_explain.log_min_duration=10ms"}
	}
	b.settings["redis.url"] = b.redisURL
	b.postgres, b.settings["database.url"], err = b.Postgres(core, flags...)
	return err
}

func (b *bench) importNotices(file string) (err error) {
	if file, err = filepath.Abs(file); err != nil {
		return err
	}
	if b.importing, err = b.command(" created", "import", file); err == nil {
		_, err = fmt.Sscanf(b.importing.output, "%d created", &b.count)
	}
	return err
}

func (b *bench) startFirstNode() (err error) {
	start := time.Now()
	if b.marquee, err = b.startNode(serverCore); err == nil {
		b.starting = command{took: time.Since(start), megabytes: usageOf(b.marquee.process).peak}
	}
	return err
}

func (b *bench) startNode(core rig.Launcher) (target, error) {
	settings := maps.Clone(b.settings)
	settings["http.addr"] = rig.FreeAddr()
	url := "http://" + settings["http.addr"]
	process, err := b.Keep(rig.Start(core.Marquee(b.programs.Path("marquee"), b.Dir, settings), b.Dir, rig.Answering(url+"/readyz")))
	return target{"Marquee", url, process}, err
}

// A command is a finished run of the binary.
type command struct {
	took      time.Duration
	megabytes int
	output    string
}

// command runs the binary, on both processors, and checks that it prints what it should.
func (b *bench) command(want string, args ...string) (command, error) {
	cmd := rig.Launcher{}.Marquee(b.programs.Path("marquee"), b.Dir, b.settings, args...)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return command{}, err
	}
	// The peak is read as it runs, since the one reported at its end counts this process's memory too.
	var c command
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for tick := time.Tick(2 * time.Millisecond); ; {
		select {
		case <-tick:
			c.megabytes = max(c.megabytes, megabytes(read(fmt.Sprint("/proc/", cmd.Process.Pid, "/status")), "VmHWM:"))
		case err := <-ended:
			if c.took, c.output = time.Since(start), output.String(); err != nil || !strings.Contains(c.output, want) {
				err = errors.Join(err, fmt.Errorf("marquee %v should print %q, and printed: %s", args, want, c.output))
			}
			return c, err
		}
	}
}

// awaitIdle waits until the nodes have ended what earlier work left them to do.
func awaitIdle(nodes ...target) {
	for _, node := range nodes {
		for busy := true; busy; {
			before := usageOf(node.process).cpu
			time.Sleep(40 * time.Millisecond)
			busy = usageOf(node.process).cpu-before > 8*time.Millisecond
		}
	}
}

func (b *bench) memory() error {
	b.report.AtMost("Peak resident memory while serving", 400, " MB", float64(usageOf(b.marquee.process).peak))
	return nil
}

func (b *bench) close() {
	var err error
	if b.plans != "" && b.postgres != nil {
		b.planLog += fmt.Sprintf("With %d notices:\n%s\n", b.count, b.postgres.Log())
		err = os.WriteFile(b.plans, []byte(b.planLog), 0o600)
	}
	if err := errors.Join(err, b.Close()); err != nil {
		log.Print(err)
	}
}
