package main

import (
	"os"
	"strings"
)

// A commandEntry is the arguments of a command, and something that it must print.
type commandEntry struct {
	line, want string
}

// commandEntries run in this order. Those that follow the backup run with the node stopped.
var commandEntries = []commandEntry{
	{"version", "marquee"},
	{"help", "Usage"},
	{"completion bash", "bash completion"},
	{"doctor", "ok"},
	{"admin create timed", "created"},
	{"admin reset timed", "reset"},
	{"export notices.jsonl", "exported"},
	{"import notices.jsonl", "0 created, 0 updated"},
	{"export notices.csv", "exported"},
	{"import notices.csv", "0 created, 0 updated"},
	{"export notices.xlsx", "exported"},
	{"import notices.xlsx", "0 created, 0 updated"},
	{"backup all.backup", "backed up"},
	{"resync", "afresh"},
	{"restore --force all.backup", "restored"},
}

// timeCommands runs each command once, and leaves the node stopped.
func (b *bench) timeCommands(times, memory *grid) error {
	add := func(work string, c command) {
		times.add(work, c.took.Seconds(), "%.2f, %d", c.took.Seconds(), c.megabytes)
		memory.add(work, float64(c.megabytes), "")
	}
	add("`import`, into an empty installation", b.importing)
	add("`serve`, until ready, on one processor", b.starting)
	awaitIdle(b.marquee)
	for _, e := range commandEntries {
		args := strings.Fields(e.line)
		c, err := b.command(e.want, args...)
		if err != nil {
			return err
		}
		switch add("`"+e.line+"`", c); args[0] {
		case "import":
			err = os.Remove(b.Path(args[1]))
		case "backup":
			stop(b.marquee)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
