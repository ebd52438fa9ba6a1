//go:build unix

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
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
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	ts.Check(cmd.Start())
	running, exited := context.WithCancel(context.Background())
	go func() {
		defer exited()
		_ = cmd.Wait()
	}()
	ts.Defer(func() {
		_ = cmd.Process.Signal(stop)
		<-running.Done()
	})
	for deadline := time.Now().Add(time.Minute); !ready(ts.ReadFile(log.Name())); time.Sleep(20 * time.Millisecond) {
		if running.Err() != nil || time.Now().After(deadline) {
			ts.Fatalf("%s did not start:\n%s", cmd.Path, ts.ReadFile(log.Name()))
		}
	}
}

// sshd ADDRESS...: starts sshd on these loopback addresses, and sets SSH_PORT,
// SSH_USER, SSH_KEY and PYTHON. A later call adds addresses with the same port and key.
func startSSHD(ts *testscript.TestScript, addresses []string) {
	home := ts.Getenv("HOME")
	key, hostKey := filepath.Join(home, "key"), filepath.Join(home, "host_key")
	if ts.Getenv("SSH_PORT") == "" {
		account, err := user.Current()
		ts.Check(err)
		python, _ := exec.LookPath("python3") // discovery can pick a broken shim
		for name, text := range map[string]string{"SSH_PORT": freePort(ts), "SSH_USER": account.Username, "SSH_KEY": key, "PYTHON": python} {
			ts.Setenv(name, text)
		}
		for _, path := range []string{key, hostKey} {
			ts.Check(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path).Run())
		}
	}
	sshd, err := exec.LookPath("sshd")
	ts.Check(err)
	// ~/.ssh/rc and the shell's start-up files of the real account stay out of it.
	args := []string{
		"-D", "-e", "-f", os.DevNull, "-h", hostKey, "-p", ts.Getenv("SSH_PORT"), "-o", "PidFile=none", "-o", "StrictModes=no",
		"-o", "AuthorizedKeysFile=" + key + ".pub", "-o", "PasswordAuthentication=no", "-o", "PermitUserRC=no", "-o", "SetEnv=HOME=" + home,
	}
	for _, address := range addresses {
		listener, err := net.Listen("tcp", net.JoinHostPort(address, "0"))
		if err != nil || !net.ParseIP(address).IsLoopback() {
			ts.Fatalf("%s must be a loopback address of this machine (on macOS, add it as an alias of lo0)", address)
		}
		ts.Check(listener.Close())
		args = append(args, "-o", "ListenAddress="+address)
	}
	// Newer versions hold a connection without a login against its source.
	if exec.Command(sshd, append(args, "-G", "-o", "PerSourcePenalties=no")...).Run() == nil {
		args = append(args, "-o", "PerSourcePenalties=no")
	}
	complaint, _ := exec.Command(sshd, append(args, "-t")...).CombinedOutput()
	if _, dir, ok := strings.Cut(string(complaint), "Missing privilege separation directory: "); ok {
		ts.Check(os.MkdirAll(strings.TrimSpace(dir), 0o755))
	}
	serve(ts, exec.Command(sshd, args...), syscall.SIGTERM, func(log string) bool { return strings.Count(log, "Server listening") == len(addresses) })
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
// backend refuse|hang|work: changes how it answers.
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
