//go:build unix

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// Set once, by TestMain.
var (
	repository string
	binary     string
)

func TestMain(m *testing.M) {
	status, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func buildAndRun(m *testing.M) (status int, err error) {
	if repository, err = filepath.Abs("../../.."); err != nil {
		return 1, err
	}
	dir, err := os.MkdirTemp("", "e2e-")
	if err != nil {
		return 1, err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "tf-inventory")
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	if output, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-o", binary, "../../tf-inventory").CombinedOutput(); err != nil {
		return 1, fmt.Errorf("%w\n%s", err, output)
	}
	path := strings.Join([]string{dir, filepath.Join(repository, ".tools/main/bin"), os.Getenv("PATH"), "/usr/sbin", storageDir()}, ":")
	if err := os.Setenv("PATH", path); err != nil {
		return 1, err
	}
	return m.Run(), nil
}

const (
	oldAnsible  = "ansible-2.17"
	tlsProvider = "terraform-provider-tls"
)

var tools = []string{
	"terraform", "tofu", "terragrunt", "ansible", oldAnsible, "ansible-lint", "ssh", "sshd", "git", "make", "bash", "zsh", "fish",
	"initdb", "minio", "moto_server", "azurite-blob", "fake-gcs-server", tlsProvider,
}

// systemPath finds the binary under test, and the newest tools.
func systemPath() string { return os.Getenv("PATH") }

func oldAnsibleDir() string { return filepath.Join(repository, ".tools/old-ansible/bin") }

// storageDir holds the storage servers, and the Python and Node.js that they run on.
func storageDir() string { return filepath.Join(repository, ".tools/storage/bin") }

// have returns an error for a missing tool only if tools are required.
func have(tool string) (bool, error) {
	if !slices.Contains(tools, tool) {
		return false, fmt.Errorf("%s is not in the list of tools", tool)
	}
	program := tool
	if tool == oldAnsible {
		program = filepath.Join(oldAnsibleDir(), "ansible")
	}
	if tool == tlsProvider {
		found, _ := filepath.Glob(filepath.Join(repository, ".tools/main/plugins/*/hashicorp/tls/*/*/*"))
		program = append(found, tool)[0]
	}
	_, err := exec.LookPath(program)
	if err == nil && tool == "sshd" && os.Geteuid() == 0 {
		_, err = user.Lookup("sshd") // its privilege separation account
	}
	if err != nil && os.Getenv("REQUIRE_TOOLS") != "" {
		return false, fmt.Errorf("%s is required: %w", tool, err)
	}
	return err == nil, nil
}

func need(t *testing.T, needed ...string) {
	t.Helper()
	for _, tool := range needed {
		if found, err := have(tool); err != nil {
			t.Fatal(err)
		} else if !found {
			t.Skipf("skipped: the tests that need %s (`make tools` installs most)", tool)
		}
	}
}

// TestTools gives `make test` its list of what was skipped.
func TestTools(t *testing.T) {
	for _, tool := range tools {
		t.Run(tool, func(t *testing.T) { need(t, tool) })
	}
}

// eachAnsible runs a test once for each version, with the PATH that selects it.
func eachAnsible(t *testing.T, test func(t *testing.T, path string)) {
	t.Helper()
	for tool, path := range map[string]string{"ansible": os.Getenv("PATH"), oldAnsible: oldAnsibleDir() + ":" + os.Getenv("PATH")} {
		t.Run(tool, func(t *testing.T) {
			need(t, tool)
			test(t, path)
		})
	}
}

// environment keeps the user's own settings and credentials out of a test.
func environment(home, path string) []string {
	return []string{
		"PATH=" + path, "HOME=" + home, "LANG=C.UTF-8", "GORACE=atexit_sleep_ms=0",
		"CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true",
		"ANSIBLE_NOCOLOR=1", "ANSIBLE_PIPELINING=1", "ANSIBLE_REMOTE_TEMP=" + filepath.Join(home, "remote"),
	}
}

// A sandbox is a folder in which a Go test runs programs.
type sandbox struct {
	*testing.T
	dir string
	env []string
}

func newSandbox(t *testing.T, path string) *sandbox {
	t.Helper()
	return &sandbox{t, t.TempDir(), environment(t.TempDir(), path)}
}

func (s *sandbox) write(name, content string) {
	s.Helper()
	path := filepath.Join(s.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		s.Fatal(err)
	}
}

// command goes through env, so that the program is found on the sandbox's PATH.
func (s *sandbox) command(args ...string) *exec.Cmd {
	cmd := exec.Command("env", args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

type result struct {
	stdout, stderr string
	status         int
}

func outcome(cmd *exec.Cmd) result {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return result{stderr: err.Error(), status: -1}
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (s *sandbox) try(args ...string) result { return outcome(s.command(args...)) }

// run returns the stdout of a program that must succeed.
func (s *sandbox) run(args ...string) string {
	s.Helper()
	r := s.try(args...)
	if r.status != 0 {
		s.Fatalf("%q: exit %d\n%s%s", args, r.status, r.stdout, r.stderr)
	}
	return r.stdout
}
