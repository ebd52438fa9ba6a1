package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// cliToken is what `az account get-access-token` prints.
type cliToken struct{ AccessToken, Tenant, Subscription string }

// askCLI runs az itself. The library starts it three times, with no deadline, and writes to the process's log.
// It names the tenant only if it must: Cloud Shell and `az login --identity` refuse that flag.
func (r tokenRequest) askCLI(ctx context.Context) (Token, error) {
	usual, err := r.runCLI(ctx)
	tenant := r.principal.credentials.TenantID
	if tenant == "" || strings.EqualFold(tenant, usual.Tenant) {
		return Token{usual.AccessToken, usual.Subscription}, err
	}
	other, err := r.runCLI(ctx, "--tenant", tenant)
	return Token{other.AccessToken, usual.Subscription}, err
}

func (r tokenRequest) runCLI(ctx context.Context, flags ...string) (cliToken, error) {
	args := append([]string{"account", "get-access-token", "--scope", r.scope(), "--output", "json"}, flags...)
	cmd := exec.CommandContext(ctx, "az", args...)
	cmd.WaitDelay = 100 * time.Millisecond // az leaves a child behind that holds its output open
	output, err := cmd.Output()

	var answer cliToken
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case failed:
		return cliToken{}, diag.New("the Azure CLI gives no token: %s", cmp.Or(complaint(exit.Stderr), exit.Error())).
			Try("Run `az login`.%s", r.principal.passedOver)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return cliToken{}, diag.New("no Azure credentials are set, and the Azure CLI cannot be run: %v", err).
			Try("%s Or install the CLI and run `az login`.%s", waysToSignIn, r.principal.passedOver)
	case json.Unmarshal(output, &answer) != nil || answer.AccessToken == "":
		return cliToken{}, diag.New("the Azure CLI printed no token").Try("Check that `az account get-access-token` works.")
	}
	return answer, nil
}

// complaint skips the warnings that az prints ahead of an error.
func complaint(stderr []byte) string {
	before, after, _ := strings.Cut(string(stderr), "ERROR: ")
	return rest.FirstLine(cmp.Or(after, before))
}
