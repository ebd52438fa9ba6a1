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
	programs := h.programs()
	if len(programs) != 1 {
		return token{}, diag.New("the credentials helper %s is not installed, or is so in several versions", diag.Quote(h.name)).
			Try("Keep one terraform-credentials-%s in ~/.terraform.d/plugins, or set %s.", h.name, tokenVariable(host))
	}
	program := programs[0]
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

// programs returns the files named terraform-credentials-NAME or terraform-credentials-NAME_vVERSION.
func (h helper) programs() []string {
	var found []string
	for _, dir := range h.dataDirs {
		for _, below := range []string{"plugins", "plugins/" + runtime.GOOS + "_" + runtime.GOARCH} {
			entries, _ := os.ReadDir(under(dir, below))
			for _, entry := range entries {
				name, _, _ := strings.Cut(strings.TrimSuffix(strings.ToLower(entry.Name()), ".exe"), "_v")
				if name == "terraform-credentials-"+h.name {
					found = append(found, filepath.Join(dir, below, entry.Name()))
				}
			}
		}
	}
	return found
}
