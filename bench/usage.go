package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// usage is what a process and its children have used. Memory is in megabytes.
type usage struct {
	cpu            time.Duration
	resident, peak int
}

// tick is the unit of times in /proc, which Linux fixes at 100 a second.
const tick = 10 * time.Millisecond

func usageOf(pid int) (u usage) {
	dir := fmt.Sprint("/proc/", pid)
	if _, afterName, ok := strings.Cut(read(dir+"/stat"), ") "); ok {
		fields := strings.Fields(afterName)
		u.cpu = time.Duration(number(fields[11])+number(fields[12])) * tick // user and system
	}
	status := read(dir + "/status")
	megabytes := func(label string) int {
		_, rest, _ := strings.Cut(status, label)
		kilobytes, _, _ := strings.Cut(rest, "kB")
		return number(kilobytes) * 1024 / 1e6
	}
	u.resident, u.peak = megabytes("VmRSS:"), megabytes("VmHWM:")

	lists, _ := filepath.Glob(dir + "/task/*/children")
	for _, list := range lists {
		for child := range strings.FieldsSeq(read(list)) {
			c := usageOf(number(child))
			u = usage{u.cpu + c.cpu, u.resident + c.resident, u.peak + c.peak}
		}
	}
	return u
}

// read returns nothing for a process that has ended.
func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(text))
	return n
}
