package amazon

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// accounts are the backend's guard against credentials of the wrong AWS account.
type accounts struct{ allowed, forbidden []string }

func accountsOf(args *cloud.Arguments) accounts {
	guard := accounts{allowed: args.List("allowed_account_ids"), forbidden: args.List("forbidden_account_ids")}
	mayNotAsk := args.Bool("skip_credentials_validation", false) && args.Bool("skip_requesting_account_id", false)
	if mayNotAsk && !guard.empty() {
		args.Report(diag.New("allowed_account_ids and forbidden_account_ids cannot be checked: " +
			"skip_credentials_validation and skip_requesting_account_id together forbid asking for the account").
			Try("Remove skip_requesting_account_id, or the list of accounts."))
	}
	return guard
}

func (a accounts) empty() bool { return len(a.allowed) == 0 && len(a.forbidden) == 0 }

func (a accounts) check(ctx context.Context, s *Session) error {
	if a.empty() {
		return nil
	}
	account, err := s.Account(ctx)
	if err != nil {
		return err
	}
	const fix = "Sign in to the stack's own account, with AWS_PROFILE or other keys."
	if slices.Contains(a.forbidden, account) {
		return diag.New("the credentials are of AWS account %s, which is in forbidden_account_ids", diag.Quote(account)).
			Try(fix)
	}
	if len(a.allowed) > 0 && !slices.Contains(a.allowed, account) {
		return diag.New("the credentials are of AWS account %s, and allowed_account_ids has only %s",
			diag.Quote(account), diag.Join(a.allowed)).Try(fix)
	}
	return nil
}
