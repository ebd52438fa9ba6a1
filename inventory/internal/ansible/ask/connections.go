package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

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

// place says where the setting of a name is made.
func (s Setting) place(name string) string {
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

// Variables returns Vars, each with the place that sets it.
func (c *Connection) Variables() (vars model.Vars) {
	for name, setting := range c.Vars {
		v := model.Var{Name: name, Value: setting.Value, Sensitive: setting.Secret, Origin: setting.place(name)}
		if setting.Unknown != "" {
			v.Value = connection.Unknown(setting.Unknown)
		}
		vars.Set(v)
	}
	return vars
}

// A Session puts questions to an Ansible that is set up as for a playbook, but has nobody to prompt.
type Session struct{ request Request }

// NewSession returns one for a run from the working directory, with some other inventories.
func NewSession(ctx context.Context, place Place, inv *model.Inventory, others ...string) (*Session, error) {
	configured, err := Inventories(ctx)
	if err != nil {
		return nil, err
	}
	var args []string
	for _, source := range others {
		args = append(args, "--inventory="+source)
	}
	own, flags, err := place.Sources(args, configured.Sources)
	if err != nil { // the default ones may be another environment's
		own, flags = own[:1], []string{"--inventory=" + own[0]}
	}
	return &Session{Request{Args: append(flags, args...), Settings: configured, Inventory: inv, Sources: own, lenient: len(others) == 0}}, nil
}

// HasSay reports whether Ansible has anything of its own that bears on connections, for a playbook in the working directory.
func HasSay(place Place) bool {
	files := []string{"ansible.cfg", paths.Home("~/.ansible.cfg"), "/etc/ansible/ansible.cfg"}
	for _, dir := range []string{".", place.Dir} {
		files = append(files, filepath.Join(dir, "group_vars"), filepath.Join(dir, "host_vars"), filepath.Join(dir, "vars_plugins"))
	}
	bears := regexp.MustCompile(`^ANSIBLE_\w*(CONFIG|INVENTORY|VARS|SSH|PARAMIKO|USER|PORT|KEY|PASS|TIMEOUT)\w*=`)
	return slices.ContainsFunc(files, paths.Exists) || slices.ContainsFunc(os.Environ(), bears.MatchString)
}

// Plan returns that of some playbooks, with the connections of some hosts. No task runs, and no callback.
// A host to which no play connects gets the connection of a plain play beside the first playbook, or in the working directory.
func (s *Session) Plan(ctx context.Context, playbooks, hosts []string) (plan *Plan, err error) {
	r := s.request
	r.Connections, r.basedir = hosts, paths.Absolute(".")
	if len(playbooks) > 0 {
		r.basedir = paths.Absolute(filepath.Dir(playbooks[0]))
	}
	r.Decide = func(_ context.Context, told *Plan) ([]string, error) {
		plan = told
		return nil, errors.New("answered")
	}
	_, err = r.ask(ctx, "ansible-playbook", append([]string{"--list-hosts", "--"}, playbooks...)...)
	if plan == nil {
		return nil, cmp.Or(err, noReason("ansible-playbook"))
	}
	plan.Playbooks = plan.Playbooks[:len(playbooks)]
	return plan, nil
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
	text, err := json.Marshal(command)
	if err != nil {
		return Attempt{}, err
	}
	// A connection that is kept open would outlast us, and prove nothing the next time.
	vars := fmt.Sprintf(`{"ansible_become": false, "ansible_control_path": "none", "tf_command": {"__ansible_unsafe": %s}}`, text)
	output, err := s.request.ask(ctx, "ansible", "--playbook-dir=.", "--extra-vars="+vars,
		"--module-name=ansible.builtin.raw", "--args={{ tf_command }} ", "--", host) // the space keeps it from being read as JSON
	start := `(?ms)^` + regexp.QuoteMeta(host) + ` \| `
	if ran := regexp.MustCompile(start + `\w+ \| rc=(\d+) >>\n(.*)`).FindStringSubmatch(output.stdout); ran != nil {
		status, _ := strconv.Atoi(ran[1])
		return Attempt{Ran: true, Status: status, Output: ran[2]}, nil
	}
	if failed := regexp.MustCompile(start + `(?:.*"msg": "([^\n]*)"|[^\n]*>>\n(.*))`).FindStringSubmatch(output.stdout); failed != nil {
		return Attempt{Output: strings.NewReplacer(`\r`, "", `\n`, " ", `\"`, `"`).Replace(failed[1]) + failed[2]}, nil
	}
	return Attempt{}, cmp.Or(err, noReason("ansible"))
}
