// Package tunnel reaches a machine by its id, through its cloud's service and the vendor's own command.
// It says which hosts the tunnel setting sends that way, and what ssh must run for each.
package tunnel

import (
	"os/exec"
	"slices"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Service is a cloud's way to a port of a machine.
type Service struct {
	Name string // as the setting spells it

	kind model.MachineKind
	// cloud and found word that kind, and what finds one, for a message.
	cloud, found string
	// programs are the vendor's command, and then those that it starts.
	programs []program
	// required returns the facts without which the command would fail, or find another machine.
	required func(model.Machine) []string
	command  func(model.Machine, Identity) (Command, error)
}

type program struct{ name, product string }

// A Command connects its standard input and output to a port of a machine. Each
// word is plain text. The port follows the last word of Before, with no space if Joined is set.
type Command struct {
	Before, After []string
	Joined        bool
}

var services = []*Service{
	{
		Name: settings.SSM, kind: model.EC2, cloud: "EC2", found: "id",
		programs: []program{{"aws", "the AWS CLI"}, {"session-manager-plugin", "the AWS CLI's Session Manager plugin"}},
		required: func(m model.Machine) []string { return []string{m.ID} },
		command:  startSession,
	},
	{
		Name: settings.IAP, kind: model.ComputeEngine, cloud: "Compute Engine", found: "name, project or zone",
		programs: []program{{"gcloud", "the Google Cloud CLI"}},
		required: func(m model.Machine) []string { return []string{m.ID, m.Project, m.Zone} },
		command:  startIAPTunnel,
	},
}

// Named returns the service of a name, or nil.
func Named(name string) *Service {
	if i := slices.IndexFunc(services, func(s *Service) bool { return s.Name == name }); i >= 0 {
		return services[i]
	}
	return nil
}

// Command returns the command that reaches a machine, for which a [Chooser] chose the service.
func (s *Service) Command(m model.Machine, who Identity) (Command, error) { return s.command(m, who) }

func startIAPTunnel(m model.Machine, _ Identity) (Command, error) {
	return Command{
		Before: []string{"gcloud", "compute", "start-iap-tunnel", m.ID},
		After:  []string{"--listen-on-stdin", "--project=" + m.Project, "--zone=" + m.Zone, "--verbosity=error"},
	}, nil
}

// CheckCommand fails if the vendor's command is not on PATH. A nil service needs none.
func (s *Service) CheckCommand() error {
	if s == nil {
		return nil
	}
	return s.find(s.programs[0])
}

// CheckPrograms is like [Service.CheckCommand], and also looks for what that command starts.
func (s *Service) CheckPrograms() error {
	if s == nil {
		return nil
	}
	var problems diag.List
	for _, p := range s.programs {
		problems.Add(s.find(p))
	}
	return problems.Err()
}

func (s *Service) find(p program) error {
	if _, err := exec.LookPath(p.name); err != nil {
		return diag.New("the tunnel %s needs %s, which is not on PATH", s.Name, p.name).Try("Install %s.", p.product)
	}
	return nil
}

var startsLikeName = lazy.Regexp(`^[\pL\pN]`)

// readAsText reports whether a command takes an argument for itself, once it is quoted.
// It would take "-x" for an option, and aws takes "file://x" for what that file holds.
func readAsText(word string) bool {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	return startsLikeName().MatchString(word) && !strings.Contains(word, "://") && !strings.ContainsFunc(word, unprintable)
}
