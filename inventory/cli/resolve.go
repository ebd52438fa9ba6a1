package cli

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// resolveSettings layers the config file, the variables and the flags. After a
// failure the request holds those that are known.
func (in *invocation) resolveSettings() error {
	if err := in.placePath(); err != nil {
		return usage(err)
	}
	variables, variablesErr := settings.FromEnvironment()
	given := in.flags.Completing(variables).Over(variables)
	in.request.Home, in.request.Stdin = in.homeDir(), os.Stdin
	if text, set := os.LookupEnv(settings.ValueVariable); set {
		in.request.Value = append([]byte{}, text...)
	}
	if in.command.writesConfig {
		in.request.Config = config.Config{}.With(given)
		return usage(variablesErr)
	}
	var err error
	in.request.Config, err = config.Load(given, in.request.Home)
	return cmp.Or(err, usage(variablesErr))
}

// placePath turns PATH into the flag that it stands for.
func (in *invocation) placePath() error {
	switch {
	case in.path == "":
	case !isConfig(in.path):
		typed := in.flags.Texts(settings.Source.Row)
		in.flags = in.flags.With(settings.Source.Row, append(settings.Source.Split(in.path), typed...)...)
	case in.flags.Has(settings.Config.Row):
		return diag.New("both PATH and --config name a config").Try("Keep one of them.")
	default:
		in.flags = in.flags.With(settings.Config.Row, in.path)
	}
	return nil
}

// homeDir returns the executable's folder as invoked: that of a link, not of its target.
func (in *invocation) homeDir() string {
	path := in.invokedAs
	if filepath.Base(path) == path {
		path, _ = exec.LookPath(path)
	}
	return filepath.Dir(path)
}

func isConfig(path string) bool {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // a pipe can be read only once
		return false
	}
	if slices.Contains([]string{".yml", ".yaml", settings.ExecutableExtension}, strings.ToLower(filepath.Ext(path))) {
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
