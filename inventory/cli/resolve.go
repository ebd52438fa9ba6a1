package cli

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
)

const executableExtension = ".tfinv"

// resolveSettings layers the config file, the variables and the flags. After a
// failure the request holds those that are known.
func (in *invocation) resolveSettings() error {
	if err := in.placePath(); err != nil {
		return usage(err)
	}
	variables, variablesErr := settings.FromEnvironment()
	given := in.flags.Over(variables)
	in.request.Home, in.request.Stdin = in.homeDir(), os.Stdin
	if text, set := os.LookupEnv(settings.ValueVariable); set {
		in.request.Value = append([]byte{}, text...)
	}
	in.configPath = settings.Config.In(given)
	var file config.Config
	var fileErr error
	if !in.command.writesConfig {
		in.configPath = cmp.Or(in.configPath, firstExisting(filepath.Join(in.request.Home, settings.ConfigName), settings.ConfigName))
		if in.configPath != "" {
			file, fileErr = config.Read(in.configPath)
		}
	}
	in.request.Config = file.With(given)
	return cmp.Or(fileErr, usage(variablesErr))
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
