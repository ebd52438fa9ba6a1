package ask

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/detach"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/tempdir"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

//go:embed tf_connections.py
var connectionsModule []byte

// A Connection is how Ansible would connect to a host.
type Connection struct {
	// Vars are the variables that its plugin reads. What ansible.cfg, the environment, a flag or
	// the play gives an option has the name of a variable too. A password is there only as "given".
	Vars map[string]Setting
	// Clash is the value of tf_ssh_clash.
	Clash string
	// HidesArgs is set if our ansible_ssh_args cover the user's, and OtherProxy if the user's proxy for a library beats ours.
	HidesArgs  bool `json:"hides_args"`
	OtherProxy bool `json:"other_proxy"`
	// Locked are the vaulted files that were passed over, for lack of a password.
	Locked []string
}

// A Setting is the value of a variable, with Jinja and vault evaluated.
type Setting struct {
	Value  any
	Secret bool // it came from a vault
	// Origin is "" for a variable, and else a file or Ansible's word for the place.
	Origin string
	// Unknown completes a sentence about the variable, if it has no value.
	Unknown string
}

// Place says where the setting of a name is made.
func (s Setting) Place(name string) string {
	if variable, inEnvironment := strings.CutPrefix(s.Origin, "env: "); inEnvironment {
		return variable
	}
	if keyword, inPlay := strings.CutPrefix(s.Origin, "keyword: "); inPlay { // as the remote_user of ansible.cfg is by then
		return "Ansible's " + keyword
	}
	if filepath.IsAbs(s.Origin) {
		return strings.TrimPrefix(name, "ansible_") + " in " + paths.Relative(".", s.Origin)
	}
	return name
}

// A Session puts questions to an Ansible that is set up as for a playbook, but has nobody to prompt.
type Session struct {
	request Request // of which Args are only the flags that name the inventory
	basedir string
}

// noPrompts makes Ansible do without the passwords that it would ask for.
var noPrompts = []string{
	"ANSIBLE_ASK_VAULT_PASS=false", "ANSIBLE_ASK_PASS=false", "ANSIBLE_BECOME_ASK_PASS=false", "SSH_ASKPASS_REQUIRE=never",
	"ANSIBLE_NOCOLOR=true", "ANSIBLE_FORCE_COLOR=false", "ANSIBLE_VERBOSITY=0", "ANSIBLE_DEBUG=false",
	"ANSIBLE_LOAD_CALLBACK_PLUGINS=false",
}

// NewSession returns one for a playbook in basedir, run from the working directory.
func NewSession(ctx context.Context, place Place, inv *model.Inventory, basedir string) (*Session, error) {
	configured, err := Inventories(ctx)
	if err != nil {
		return nil, err
	}
	own, flags, err := place.Sources(nil, configured.Sources)
	if err != nil { // the others may be another environment's
		own, flags = own[:1], []string{"--inventory=" + own[0]}
	}
	return &Session{Request{Args: flags, Settings: configured, Inventory: inv, Sources: own}, paths.Absolute(basedir)}, nil
}

// HasSay reports whether Ansible has anything of its own that bears on connections, for a playbook in basedir.
func HasSay(place Place, basedir string) bool {
	files := configFiles(".")
	for _, dir := range []string{basedir, place.Dir} {
		files = append(files, filepath.Join(dir, "group_vars"), filepath.Join(dir, "host_vars"), filepath.Join(dir, "vars_plugins"))
	}
	bears := regexp.MustCompile(`^ANSIBLE_\w*(CONFIG|INVENTORY|VARS|SSH|PARAMIKO|USER|PORT|KEY|PASS|TIMEOUT)\w*=`)
	return slices.ContainsFunc(files, paths.Exists) || slices.ContainsFunc(os.Environ(), bears.MatchString)
}

// Connections returns those of some hosts, by name. No task runs, and no callback.
func (s *Session) Connections(ctx context.Context, hosts []string) (map[string]*Connection, error) {
	errAnswered := errors.New("answered")
	r := s.request
	r.Connections = hosts
	r.Decide = func(context.Context, *Plan) ([]string, error) { return nil, errAnswered }
	playbook := fmt.Sprintf("- {hosts: all, vars: {tf_basedir: !unsafe %s}}\n", strconv.Quote(s.basedir))
	account, output, err := r.unattended(ctx, playbook, "ansible-playbook", "--list-hosts")
	switch {
	case errors.Is(err, errAnswered):
		return account.Plan.Connections, nil
	case err != nil:
		return nil, err
	}
	return nil, reasonIn(output, "ansible-playbook")
}

// An Attempt is what came of running a command on a host.
type Attempt struct {
	// Ran is set if the host ran the command, and then Status is the command's.
	Ran    bool
	Status int
	// Output is the command's, or else what Ansible says went wrong.
	Output string
}

// Try has Ansible connect to a host once, and run a command there as it is.
func (s *Session) Try(ctx context.Context, host, command string) (Attempt, error) {
	r := s.request
	r.Decide = func(context.Context, *Plan) ([]string, error) { return nil, nil }
	text, err := json.Marshal(command)
	if err != nil {
		return Attempt{}, err
	}
	// A connection that is kept open would outlast us, and prove nothing the next time.
	vars := fmt.Sprintf(`{"ansible_become": false, "ansible_control_path": "none", "tf_command": {"__ansible_unsafe": %s}}`, text)
	_, output, err := r.unattended(ctx, "", "ansible", "--playbook-dir="+s.basedir, "--extra-vars="+vars,
		"--module-name=ansible.builtin.raw", "--args={{ tf_command }} ", "--", host) // the space keeps it from being read as JSON
	if err != nil {
		return Attempt{}, err
	}
	start := `(?ms)^` + regexp.QuoteMeta(host) + ` \| `
	if ran := regexp.MustCompile(start + `\w+ \| rc=(\d+) >>\n(.*)`).FindStringSubmatch(output.Stdout); ran != nil {
		status, _ := strconv.Atoi(ran[1])
		return Attempt{Ran: true, Status: status, Output: ran[2]}, nil
	}
	if failed := regexp.MustCompile(start + `(?:.*"msg": "([^\n]*)"|[^\n]*>>\n(.*))`).FindStringSubmatch(output.Stdout); failed != nil {
		return Attempt{Output: strings.NewReplacer(`\r`, "", `\n`, " ", `\"`, `"`).Replace(failed[1]) + failed[2]}, nil
	}
	return Attempt{}, reasonIn(output, "ansible")
}

func reasonIn(output Answer, program string) error {
	if failure, found := failureIn(output.Stderr); found {
		return failure
	}
	return diag.New("%s failed and gave no reason", program).Try("Check that `%s --version` works.", program)
}

// unattended runs a program with our plugin, as [Play] does, but with no terminal. The playbook is its text, or "".
func (r Request) unattended(ctx context.Context, playbook, program string, args ...string) (*Account, Answer, error) {
	dir, remove, err := tempdir.New()
	if err != nil {
		return nil, Answer{}, cannotHandOver(err)
	}
	defer remove()
	if playbook != "" {
		path := filepath.Join(dir, "question.yml")
		if err := os.WriteFile(path, []byte(playbook), 0o600); err != nil {
			return nil, Answer{}, cannotHandOver(err)
		}
		args = append(args, path)
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, slices.Concat(r.Args, args)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = append(cmd.Environ(), noPrompts...)
	detach.Command(cmd)
	kill := cmd.Cancel
	account, err := r.run(ctx, cmd, dir)
	if ctx.Err() == nil {
		return account, Answer{stdout.String(), stderr.String()}, err
	}
	if cmd.Process != nil {
		_ = kill() // what Ansible left behind
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, Answer{}, diag.ErrInterrupted
	}
	return nil, Answer{}, ErrNoAnswer
}
