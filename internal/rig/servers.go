package rig

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"example.com/marquee/internal/config"
)

// A Launcher makes commands. Its words go before each, such as those that pin it to a processor.
type Launcher []string

// Command is [exec.Command] behind the launcher's words.
func (l Launcher) Command(name string, args ...string) *exec.Cmd {
	words := slices.Concat(l, []string{name}, args)
	return exec.Command(words[0], words[1:]...)
}

// Marquee returns a command that runs the binary in dir with only the given settings, which are
// named as in config.yaml.
func (l Launcher) Marquee(binary, dir string, settings map[string]string, args ...string) *exec.Cmd {
	cmd := l.Command(binary, args...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "MARQUEE_") })
	for key, value := range settings {
		cmd.Env = append(cmd.Env, config.Variable(key)+"="+value)
	}
	return cmd
}

// Postgres makes a cluster in the empty folder dir, starts it, and returns its URL. Stop it with
// [os.Interrupt].
func (l Launcher) Postgres(dir string, flags ...string) (*Process, string, error) {
	initdb, err := exec.LookPath("initdb")
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); err != nil && len(debian) > 0 {
		initdb = debian[len(debian)-1]
	} else if err != nil {
		return nil, "", errors.New("PostgreSQL's initdb is not on the PATH")
	}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		l = append(slices.Clone(l), "setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups")
		if output, err := exec.Command("chown", "postgres", dir).CombinedOutput(); err != nil {
			return nil, "", fmt.Errorf("chown: %w: %s", err, output)
		}
	}
	data := filepath.Join(dir, "data")
	if output, err := l.Command(initdb, "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale").CombinedOutput(); err != nil {
		return nil, "", fmt.Errorf("initdb: %w: %s", err, output)
	}
	addr := FreeAddr()
	host, port, _ := net.SplitHostPort(addr)
	url := "postgres://postgres@" + addr + "/postgres"
	flags = append(flags, "-D", data, "-h", host, "-p", port, "-k", dir)
	p, err := Start(l.Command(filepath.Join(filepath.Dir(initdb), "postgres"), flags...), dir, func() bool {
		conn, err := pgx.Connect(context.Background(), url)
		return err == nil && conn.Close(context.Background()) == nil
	})
	return p, url, err
}
