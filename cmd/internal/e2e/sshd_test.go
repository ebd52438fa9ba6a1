//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/kballard/go-shellquote"
	"github.com/rogpeppe/go-internal/testscript"
)

// sshd ADDRESS...: starts sshd on these loopback addresses, and sets SSH_PORT,
// SSH_USER, SSH_KEY and PYTHON. A later call adds addresses with the same port and key.
// From then on ssh keeps its files in the script's $HOME/.ssh.
//
// sshd machine NAME ADDRESS [PUBLIC_KEY_FILE]: starts one with a host key of its own, in
// place of any machine at that address, whose open connections go on. It logs to
// NAME.log, and a session has MACHINE=NAME. Ansible then keeps connections open, as it does by default.
//
// sshd hangup: closes the connections that Ansible keeps open.
func startSSHD(ts *testscript.TestScript, args []string) {
	if ts.Getenv("SSH_PORT") == "" {
		prepareSSH(ts)
	}
	home, publicKey := ts.Getenv("HOME"), ts.Getenv("SSH_KEY")+".pub"
	switch args[0] {
	case "machine":
		startMachine(ts, args[1], args[2], append(args[3:], publicKey)[0])
	case "hangup":
		hangUp(home)
	default:
		log, err := os.CreateTemp(home, "log")
		ts.Check(err)
		sshServer{addresses: args, hostKey: filepath.Join(home, "host_key"), authorized: publicKey}.start(ts, log)
	}
}

func prepareSSH(ts *testscript.TestScript) {
	home := ts.Getenv("HOME")
	account, err := user.Current()
	ts.Check(err)
	python, _ := exec.LookPath("python3") // discovery can pick a broken shim
	ts.Setenv("SSH_PORT", freePort(ts))
	ts.Setenv("SSH_USER", account.Username)
	ts.Setenv("SSH_KEY", filepath.Join(home, "key"))
	ts.Setenv("PYTHON", python)
	ts.Setenv("ANSIBLE_SSH_ARGS", "-F /dev/null")
	generateKey(ts, ts.Getenv("SSH_KEY"))
	generateKey(ts, filepath.Join(home, "host_key"))

	// ssh finds ~/.ssh through the password database, whatever $HOME says.
	ssh, err := exec.LookPath("ssh")
	ts.Check(err)
	dir := filepath.Join(home, ".ssh")
	ts.Check(os.MkdirAll(filepath.Join(dir, "bin"), 0o700))
	knownHosts := filepath.Join(dir, "known_hosts")
	config := fmt.Sprintf("UserKnownHostsFile %q\nGlobalKnownHostsFile /dev/null\nIdentityFile none\n", knownHosts)
	ts.Check(os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600))
	wrapper := "#!/bin/sh\nexec " + shellquote.Join(ssh, "-F", filepath.Join(dir, "config")) + " \"$@\"\n"
	ts.Check(writeProgram(filepath.Join(dir, "bin/ssh"), wrapper))
	ts.Setenv("PATH", filepath.Join(dir, "bin")+":"+ts.Getenv("PATH"))
	ts.Defer(func() { hangUp(home) })
}

// writeProgram keeps another script's fork from holding the file open for writing, when it could not be run.
func writeProgram(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o700)
}

func generateKey(ts *testscript.TestScript, path string) {
	ts.Check(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path).Run())
}

func hangUp(home string) {
	sockets, _ := filepath.Glob(filepath.Join(home, ".ansible/cp/*"))
	for _, socket := range sockets {
		_ = exec.Command("ssh", "-F", os.DevNull, "-S", socket, "-O", "exit", "unused").Run() // it may have expired
	}
}

type machinePlace struct {
	script  *testscript.TestScript
	address string
}

var machineEnds sync.Map // by machinePlace

func startMachine(ts *testscript.TestScript, name, address, authorized string) {
	place := machinePlace{ts, address}
	if end, ok := machineEnds.Load(place); ok {
		end.(func())()
	}
	home := ts.Getenv("HOME")
	hostKey := filepath.Join(home, name+"_host_key")
	generateKey(ts, hostKey)
	server := sshServer{name: name, addresses: []string{address}, hostKey: hostKey, authorized: ts.MkAbs(authorized)}
	log, err := os.Create(ts.MkAbs(name + ".log"))
	ts.Check(err)
	machineEnds.Store(place, server.start(ts, log))
	// sftp and scp do not look for ssh on PATH.
	ownConfig := shellquote.Join("-F", filepath.Join(home, ".ssh/config"))
	ts.Setenv("ANSIBLE_SSH_ARGS", "-C -o ControlMaster=auto -o ControlPersist=60s "+ownConfig)
	// Ansible kills a worker that is slow to exit, and with it the ProxyCommand of a connection that was to stay open.
	ts.Setenv("ANSIBLE_WORKER_SHUTDOWN_POLL_COUNT", "600")
	ts.Setenv("ANSIBLE_PYTHON_INTERPRETER", ts.Getenv("PYTHON"))
}

type sshServer struct {
	name                string
	addresses           []string
	hostKey, authorized string
}

func (s sshServer) start(ts *testscript.TestScript, log *os.File) (end func()) {
	sshd, err := exec.LookPath("sshd")
	ts.Check(err)
	// ~/.ssh/rc and the shell's start-up files of the real account stay out of it.
	args := []string{
		"-D", "-e", "-f", os.DevNull, "-h", s.hostKey, "-p", ts.Getenv("SSH_PORT"),
		"-o", "PidFile=none", "-o", "StrictModes=no",
		"-o", "AuthorizedKeysFile=" + s.authorized, "-o", "PasswordAuthentication=no", "-o", "PermitUserRC=no",
		"-o", "SetEnv=HOME=" + ts.Getenv("HOME") + " MACHINE=" + s.name, "-o", "Subsystem=sftp internal-sftp",
	}
	for _, address := range s.addresses {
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
	listening := func(log string) bool { return strings.Count(log, "Server listening") == len(s.addresses) }
	return serveWithLog(ts, exec.Command(sshd, args...), log, syscall.SIGTERM, listening)
}
