package settings

import (
	"os"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// ValueVariable holds the value of a hosts output, and replaces every source.
const ValueVariable = VariablePrefix + "JSON"

// FromEnvironment returns the settings in the environment, and with an error those that are valid.
func FromEnvironment() (Values, error) {
	values := Values{}
	var problems diag.List
	known := []string{ValueVariable}
	for _, row := range table {
		known = append(known, row.Variable())
		if typed := os.Getenv(row.Variable()); typed != "" {
			problems.Add(values.addVariable(row, typed))
		}
	}
	for _, entry := range os.Environ() {
		name, typed, _ := strings.Cut(entry, "=")
		if typed != "" && !slices.Contains(known, name) {
			problems.Add(checkNearMiss(name, known))
		}
	}
	problems.Add(values.Check())
	return values, problems.Err()
}

// checkNearMiss refuses a variable that is nearly a setting, since ignoring it
// could mean another environment's hosts.
func checkNearMiss(name string, known []string) error {
	word, ours := strings.CutPrefix(name, VariablePrefix)
	// Short names are all near one another, and may be the user's own.
	// DUMP and SCRIPT are common words, and no slips for JUMP and STRICT.
	if !ours || len(word) <= 3 || word == "DUMP" || word == "SCRIPT" {
		return nil
	}
	near := diag.Within(2, name, known)
	if near == Live.Variable() { // two edits would reach FILE and LIST
		near = diag.Within(1, name, known)
	}
	if near != "" {
		return diag.New("%s is not a setting", name).Try("Did you mean %s?", near)
	}
	return nil
}

// Environment returns the variables that might steer a read, sorted. That is
// any but our own idle settings, Ansible's and the shell's bookkeeping.
func Environment() []string {
	idle := []string{"_=", "SHLVL=", "PWD=", "OLDPWD=", "ANSIBLE_"}
	for _, row := range table {
		if row.Is(Idle) {
			idle = append(idle, row.Variable()+"=")
		}
	}
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(idle, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	slices.Sort(environment)
	return environment
}
