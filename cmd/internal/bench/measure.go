//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A job is a whole process to measure.
type job struct {
	dir    string
	args   []string
	status int // the exit status that it must have
	env    []string
	// prepare fills dir, which the first job to use it makes.
	prepare func() error
}

// A cost is what a process and its children took.
type cost struct {
	cpu, wall float64 // seconds
	memory    float64 // MiB, of the largest process
}

func (j job) measure() (cost, error) {
	isNew := j.prepare != nil && os.Mkdir(j.dir, 0o755) == nil
	if isNew {
		if err := j.prepare(); err != nil {
			return cost{}, err
		}
	}
	var stderr bytes.Buffer
	cmd := exec.Command(j.args[0], j.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = j.dir, append(os.Environ(), j.env...), &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != j.status {
		return cost{}, fmt.Errorf("%q: want exit status %d: %w\n%s", j.args, j.status, err, &stderr)
	}
	return cost{(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), wall.Seconds(), peakMiB(cmd.ProcessState)}, nil
}

// compare runs the two jobs in turn, after one turn to warm the caches, and
// returns the medians of their costs and of the ratios within each turn.
func compare(subject, baseline job, turns int) (ours, theirs, ratio cost, err error) {
	var all [3][]cost
	for turn := range turns + 1 {
		a, err := subject.measure()
		if err != nil {
			return ours, theirs, ratio, err
		}
		b, err := baseline.measure()
		if err != nil {
			return ours, theirs, ratio, err
		}
		if turn > 0 {
			all[0], all[1] = append(all[0], a), append(all[1], b)
			all[2] = append(all[2], cost{a.cpu / b.cpu, a.wall / b.wall, a.memory / b.memory})
		}
	}
	return medians(all[0]), medians(all[1]), medians(all[2]), nil
}

func medians(costs []cost) cost {
	median := func(field func(cost) float64) float64 {
		values := make([]float64, len(costs))
		for i, c := range costs {
			values[i] = field(c)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return cost{
		median(func(c cost) float64 { return c.cpu }),
		median(func(c cost) float64 { return c.wall }),
		median(func(c cost) float64 { return c.memory }),
	}
}

func peakMiB(state *os.ProcessState) float64 {
	kib := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // it counts bytes
		kib /= 1024
	}
	return kib / 1024
}
