package hcp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// A token is a secret, and for messages the place that it came from.
type token struct{ secret, origin string }

// findToken takes the first place that has an entry for the host, even an empty one, as Terraform does.
func (s server) findToken(ctx context.Context) (token, error) {
	if s.token != "" {
		return token{s.token, "the backend's argument token"}, nil
	}
	if found, ok := tokenInEnvironment(s.host); ok {
		return found, nil
	}
	var problems diag.List
	for _, config := range s.configs() {
		if found, ok := config.tokens[s.host]; ok {
			return found, nil
		}
		found, err := config.helper.token(ctx, s.host)
		if err != nil || found.secret != "" {
			return found, err
		}
		problems = append(problems, config.problems...)
	}
	fix := fmt.Sprintf("Set %s, or run `terraform login %s`.", tokenVariable(s.host), s.host)
	if os.Getenv("TFE_TOKEN") != "" {
		fix += " TFE_TOKEN names no host, so Terraform does not use it, and neither does tf-inventory."
	}
	problems.Add(diag.New("there is no token for %s", s.host).Try("%s", fix))
	return token{}, slices.Compact(problems)
}

const tokenPrefix = "TF_TOKEN_"

func tokenVariable(host string) string {
	return tokenPrefix + strings.NewReplacer("-", "__", ".", "_").Replace(host)
}

func tokenInEnvironment(host string) (token, bool) {
	toHost := strings.NewReplacer("__", "-", "_", ".")
	for _, entry := range slices.Backward(os.Environ()) {
		name, secret, _ := strings.Cut(entry, "=")
		if spelt, ok := strings.CutPrefix(name, tokenPrefix); ok && canonicalHost(toHost.Replace(spelt)) == host {
			return token{secret, name}, true
		}
	}
	return token{}, false
}

// A helper is a credentials_helper block, or none if it has no name.
type helper struct {
	name     string
	args     []string
	dataDirs []string
}

var helperTokens cloud.Shared[string, token]

// token returns an empty one if the helper has none for the host.
func (h helper) token(ctx context.Context, host string) (token, error) {
	if h.name == "" {
		return token{}, nil
	}
	program := h.program()
	if program == "" {
		return token{}, diag.New("the credentials helper %s is not installed", diag.Quote(h.name)).
			Try("Put terraform-credentials-%s in ~/.terraform.d/plugins, or set %s.", h.name, tokenVariable(host))
	}
	cmd := exec.CommandContext(ctx, program, slices.Concat(h.args, []string{"get", host})...)
	cmd.WaitDelay = time.Second
	return helperTokens.Get(ctx, fmt.Sprintf("%q", cmd.Args), func(context.Context) (token, error) {
		// Nothing that it prints is shown, since any of it could be the token.
		fix := fmt.Sprintf("Run `%s get %s`, with its args before `get`, to see why.", program, host)
		output, err := cmd.Output()
		if err != nil {
			return token{}, diag.New("the credentials helper %s failed: %v", diag.Quote(h.name), err).Try("%s", fix)
		}
		var credentials struct {
			Token string `json:"token"`
		}
		if err := json.Unmarshal(output, &credentials); err != nil {
			return token{}, diag.New("the credentials helper %s did not print a JSON object", diag.Quote(h.name)).Try("%s", fix)
		}
		return token{credentials.Token, "the credentials helper " + diag.Quote(h.name)}, nil
	})
}

// program returns the newest file named terraform-credentials-NAME or terraform-credentials-NAME_vVERSION.
func (h helper) program() string {
	var path string
	var newest *version.Version
	for _, dir := range h.pluginDirs() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name, number, _ := strings.Cut(strings.TrimSuffix(strings.ToLower(entry.Name()), ".exe"), "_v")
			if name != "terraform-credentials-"+h.name {
				continue
			}
			number, _, _ = strings.Cut(number, "_x")
			found, err := version.NewVersion(number)
			if err != nil {
				found = version.Must(version.NewVersion("0"))
			}
			if newest == nil || found.GreaterThan(newest) {
				path, newest = filepath.Join(dir, entry.Name()), found
			}
		}
	}
	return path
}

func (h helper) pluginDirs() []string {
	var dirs []string
	for _, dir := range h.dataDirs {
		plugins := under(dir, "plugins")
		dirs = append(dirs, plugins, under(plugins, runtime.GOOS+"_"+runtime.GOARCH))
	}
	return dirs
}
