//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

func (b *bench) httpCases() []benchmark {
	backend := b.serveSlowly(http.HandlerFunc(outputsOnly), 300*time.Millisecond)
	return []benchmark{{
		"8 stacks on an http backend with 300 ms of delay", "one such stack",
		b.onHTTP(backend, 8), b.onHTTP(backend, 1), cost{wall: 2},
	}}
}

// serveSlowly returns the URL of a loopback server that waits before each answer.
func (b *bench) serveSlowly(handler http.Handler, delay time.Duration) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(delay)
		handler.ServeHTTP(w, r)
	}))
	b.stops = append(b.stops, server.Close)
	return server.URL
}

// outputsOnly serves a state that init accepts without installing a provider.
func outputsOnly(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, `{"version":4,"terraform_version":"1.11.0","serial":1,"lineage":"x",`)
	fmt.Fprint(w, `"outputs":{"ips":{"type":["map","string"],"value":`)
	stack(3).ips(w, host.address)
	fmt.Fprint(w, "}}}")
}

// sameAddresses settles the doubt about stacks that are copies of one.
const sameAddresses = "ignore: ['s*']\n"

// onHTTP returns a job that reads some initialised stacks from the backend.
func (b *bench) onHTTP(backend string, stacks int) job {
	dir := filepath.Join(b.dir, "http"+strconv.Itoa(stacks))
	return job{dir: dir, args: []string{b.binary, "--list"}, prepare: func() error {
		source := fmt.Appendf(nil, "terraform {\n  backend \"http\" { address = %q }\n}\n", backend)
		for i := range stacks {
			folder := filepath.Join(dir, "s"+strconv.Itoa(i))
			err := errors.Join(os.Mkdir(folder, 0o755), os.WriteFile(filepath.Join(folder, "main.tf"), source, 0o644))
			if err != nil {
				return err
			}
			_, err = job{dir: folder, args: []string{"terraform", "init"}}.measure()
			if err != nil {
				return err
			}
		}
		return saveConfig(dir, sameAddresses+`sources: [{path: "s*", prefix: "{folder}-"}]`)
	}}
}
