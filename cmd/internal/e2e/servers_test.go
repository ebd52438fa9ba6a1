//go:build unix

package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func freePort(ts *testscript.TestScript) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// serve runs a server until the script ends, and returns once its log says ready.
func serve(ts *testscript.TestScript, cmd *exec.Cmd, stop syscall.Signal, ready func(log string) bool) {
	log, err := os.CreateTemp(ts.Getenv("HOME"), "log")
	ts.Check(err)
	serveWithLog(ts, cmd, log, stop, ready)
}

// serveWithLog is like serve. It closes the log, and returns a function that ends the server sooner.
func serveWithLog(
	ts *testscript.TestScript, cmd *exec.Cmd, log *os.File, stop syscall.Signal, ready func(log string) bool,
) func() {
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	ts.Check(cmd.Start())
	running, exited := context.WithCancel(context.Background())
	go func() {
		defer exited()
		_ = cmd.Wait()
	}()
	end := func() {
		_ = cmd.Process.Signal(stop)
		<-running.Done()
	}
	ts.Defer(end)
	for deadline := time.Now().Add(time.Minute); !ready(ts.ReadFile(log.Name())); time.Sleep(20 * time.Millisecond) {
		if running.Err() != nil || time.Now().After(deadline) {
			ts.Fatalf("%s did not start:\n%s", cmd.Path, ts.ReadFile(log.Name()))
		}
	}
	return end
}

// postgres: starts PostgreSQL, and sets PG_PORT, and PG_CONN_STR for the pg backend.
func startPostgres(ts *testscript.TestScript, _ []string) {
	data, port := filepath.Join(ts.Getenv("HOME"), "postgres"), freePort(ts)
	if output, err := notAsRoot(exec.Command("initdb", "--no-sync", "--auth=trust", "--username=test", "--locale=C", data)).CombinedOutput(); err != nil {
		ts.Fatalf("initdb: %v\n%s", err, output)
	}
	server := notAsRoot(exec.Command("postgres", "-D", data, "-F", "-h", "127.0.0.1", "-p", port, "-k", ""))
	serve(ts, server, syscall.SIGINT, func(log string) bool { return strings.Contains(log, "ready to accept connections") })
	ts.Setenv("PG_PORT", port)
	ts.Setenv("PG_CONN_STR", "postgres://test@127.0.0.1:"+port+"/postgres?sslmode=disable")
}

// A stateServer is Terraform's http backend.
type stateServer struct {
	mu     sync.Mutex
	states map[string][]byte
	mood   string
	log    []string
}

func (s *stateServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	mood := s.mood
	s.log = append(s.log, r.Method)
	if r.Method == http.MethodPost {
		s.states[r.URL.Path] = body
	}
	state := s.states[r.URL.Path]
	s.mu.Unlock()
	if mood != "untagged" {
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(state)))
	}
	switch {
	case mood == "refuse":
		w.WriteHeader(http.StatusForbidden)
	case mood == "hang":
		<-r.Context().Done()
	case r.Method == http.MethodGet && state == nil:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodGet:
		_, _ = io.Copy(w, bytes.NewReader(state))
	}
}

var backends sync.Map // by script

// backend start: serves states at TF_HTTP_ADDRESS.
// backend put FILE: serves the file as the state.
// backend refuse|hang|untagged|work: changes how it answers; untagged is with no ETag.
// backend requests: prints the methods of the requests since the last call.
func backend(ts *testscript.TestScript, args []string) {
	if args[0] == "start" {
		states := &stateServer{states: map[string][]byte{}}
		server := httptest.NewServer(states)
		ts.Defer(server.Close)
		backends.Store(ts, states)
		ts.Setenv("TF_HTTP_ADDRESS", server.URL+"/state")
		ts.Setenv("TF_HTTP_RETRY_MAX", "0")
		return
	}
	stored, _ := backends.Load(ts)
	s := stored.(*stateServer)
	s.mu.Lock()
	defer s.mu.Unlock()
	if args[0] == "put" {
		s.states["/state"] = []byte(ts.ReadFile(args[1]))
		return
	}
	if args[0] != "requests" {
		s.mood = args[0]
		return
	}
	fmt.Fprintln(ts.Stdout(), strings.Join(s.log, " "))
	s.log = nil
}

// listen VARIABLE closed|silent|TEXT [N]: sets the variable to a loopback port
// that refuses, says nothing, or sends a line, after dropping the first N connections.
func listen(ts *testscript.TestScript, args []string) {
	if args[1] == "closed" {
		// A bound socket that does not listen refuses, and keeps the port ours.
		fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		ts.Check(err)
		ts.Defer(func() { _ = syscall.Close(fd) })
		ts.Check(syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
		bound, err := syscall.Getsockname(fd)
		ts.Check(err)
		ts.Setenv(args[0], strconv.Itoa(bound.(*syscall.SockaddrInet4).Port))
		return
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Defer(func() { _ = listener.Close() })
	ts.Setenv(args[0], strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	drop, _ := strconv.Atoi(args[len(args)-1])
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if drop--; args[1] == "silent" {
				_, _ = io.Copy(io.Discard, conn)
			} else if drop < 0 {
				fmt.Fprint(conn, args[1], "\r\n")
			}
			_ = conn.Close()
		}
	}()
}
