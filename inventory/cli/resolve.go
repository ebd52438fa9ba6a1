package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory"
)

// resolveSettings layers the config file, the variables and the flags.
func (in *invocation) resolveSettings() (err error) {
	if in.path != "" {
		name := "source"
		if isConfig(in.path) {
			name = "config"
		}
		in.given[name] = append([]string{in.path}, in.given[name]...)
	}
	if len(in.given["config"]) > 1 && in.given["config"][0] == in.path {
		return usageError("Keep one of them.", "both PATH and --config name a config")
	}
	home := in.homeDir()
	in.configPath = cmp.Or(in.last("config"), os.Getenv(variable("config")))
	if in.command.name != "init" {
		if in.configPath = cmp.Or(in.configPath, firstExisting(filepath.Join(home, configName), configName)); in.configPath != "" {
			if in.config, err = inventory.ReadConfig(in.configPath); err != nil {
				return err
			}
		}
	}
	in.config.DefaultDir = home
	fromVariables, err := readVariables()
	if err != nil {
		return err
	}
	if text, set := os.LookupEnv(valueVariable); set {
		in.config.Value = append([]byte{}, text...)
	}
	if err := in.applyLayer(fromVariables, variable); err != nil {
		return err
	}
	return in.applyLayer(in.given, func(name string) string { return "--" + name })
}

func (in *invocation) applyLayer(given map[string][]string, shownAs func(string) string) error {
	c := &in.config
	// These two answer one question, so either overrides both.
	if given["output"] != nil || given["from"] != nil {
		c.Outputs, c.From = nil, nil
		for i := range c.Sources {
			c.Sources[i].Outputs, c.Sources[i].From = nil, nil
		}
	}
	for _, s := range settings() {
		values := given[s.name]
		switch {
		case values == nil:
			continue
		case !s.list:
			values = values[len(values)-1:]
		case s.name != "source":
			values = splitList(values)
		default: // a path may hold a comma
			var paths []string
			for _, path := range values {
				if exists(path) {
					paths = append(paths, path)
				} else {
					paths = append(paths, splitList([]string{path})...)
				}
			}
			values = paths
		}
		if failure, ok := errors.AsType[*inventory.Error](s.apply(c, values)); ok {
			for i := range failure.Problems {
				failure.Problems[i].Where = shownAs(s.name)
			}
			return exitError{exitUsage, failure}
		}
	}
	return nil
}

// readVariables returns the settings in the environment. A near miss is an
// error, since ignoring it could mean another environment's hosts.
func readVariables() (map[string][]string, error) {
	given := map[string][]string{}
	known := []string{valueVariable}
	for _, s := range settings() {
		known = append(known, variable(s.name))
		if text := os.Getenv(variable(s.name)); text != "" {
			if err := s.check(variable(s.name), text); err != nil {
				return nil, err
			}
			given[s.name] = []string{text}
		}
	}
	for _, entry := range os.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, variablePrefix) || text == "" || slices.Contains(known, name) {
			continue
		}
		// Short names are all near one another, and may be the user's own.
		if near := nearest(name, known); near != "" && len(name) > len(variablePrefix)+3 {
			return nil, usageError("Did you mean "+near+"?", "%s is not a setting", name)
		}
	}
	return given, nil
}

// homeDir returns the executable's folder as invoked: that of a link, not of its target.
func (in *invocation) homeDir() string {
	path := in.invokedAs
	if filepath.Base(path) == path {
		path, _ = exec.LookPath(path)
	}
	return filepath.Dir(path)
}

func firstExisting(paths ...string) string {
	if i := slices.IndexFunc(paths, exists); i >= 0 {
		return paths[i]
	}
	return ""
}

func isConfig(path string) bool {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // a pipe can be read only once
		return false
	}
	if slices.Contains([]string{".yml", ".yaml", executableExtension}, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}
