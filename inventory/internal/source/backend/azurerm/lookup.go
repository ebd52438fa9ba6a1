package azurerm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
)

// A lookup asks Resource Manager about a storage account.
type lookup struct {
	manager, subscription, group, account string

	bearer, who   string
	key, endpoint bool // what cannot be done without
}

// An account is what a lookup found.
type account struct{ endpoint, key string }

func (s *store) lookUp(ctx context.Context, azure cloud) (account, error) {
	user, err := s.token(ctx, tokenRequest{s.access.principal, azure.login, azure.resourceManager})
	if err != nil {
		return account{}, err
	}
	l := lookup{
		manager:      azure.resourceManager,
		subscription: cmp.Or(s.access.subscription, user.defaultSubscription),
		group:        s.access.resourceGroup,
		account:      s.account,
		bearer:       user.value,
		who:          s.access.principal.String(),
		key:          s.access.lookUpKey,
		endpoint:     s.access.lookUpEndpoint,
	}
	if l.subscription == "" {
		return account{}, diag.New("the storage account cannot be looked up without its subscription").
			Try("Set subscription_id or ARM_SUBSCRIPTION_ID.")
	}
	return s.accounts.Get(ctx, l, func(ctx context.Context) (account, error) { return l.run(ctx, s.client()) })
}

func (l lookup) run(ctx context.Context, client *http.Client) (account, error) {
	var answer struct {
		Properties struct{ PrimaryEndpoints struct{ Blob string } }
		Keys       []struct{ Value, Permissions string }
	}
	err := l.ask(ctx, client, http.MethodGet, "", &answer)
	// OpenTofu never asks for the endpoint, so its users may have the right to the keys alone.
	refusal, _ := errors.AsType[rest.Refusal](err)
	dispensable := refusal.Status == http.StatusForbidden && !l.endpoint
	if err != nil && !dispensable {
		return account{}, l.failure("look up", "Microsoft.Storage/storageAccounts/read", err)
	}
	found := account{endpoint: strings.TrimSuffix(answer.Properties.PrimaryEndpoints.Blob, "/")}
	if found.endpoint == "" && err == nil {
		return account{}, diag.New("the storage account %s has no blob endpoint", diag.Quote(l.account)).
			Try("Check storage_account_name.")
	}
	if !l.key {
		return found, nil
	}

	if err := l.ask(ctx, client, http.MethodPost, "/listKeys", &answer); err != nil {
		return account{}, l.failure("list the keys of", "Microsoft.Storage/storageAccounts/listKeys/action", err)
	}
	for _, key := range answer.Keys {
		if strings.EqualFold(key.Permissions, "full") && key.Value != "" {
			found.key = key.Value
			return found, nil
		}
	}
	return account{}, diag.New("Resource Manager lists no key for the storage account %s", diag.Quote(l.account)).
		Try(readWithEntra)
}

func (l lookup) ask(ctx context.Context, client *http.Client, method, action string, answer any) error {
	address, err := url.Parse(fmt.Sprintf(
		"%s/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Storage/storageAccounts/%s%s?api-version=2023-01-01",
		l.manager, url.PathEscape(l.subscription), url.PathEscape(l.group), l.account, action))
	if err != nil {
		return rest.Garbled("metadata_host")
	}
	return rest.Request{Method: method, URL: address, Bearer: l.bearer}.Decode(ctx, client, answer)
}

func (l lookup) failure(action, permission string, err error) error {
	refusal, refused := errors.AsType[rest.Refusal](err)
	name := diag.Quote(l.account)
	switch {
	case !refused:
		return diag.At("looking up the storage account", err)
	case refusal.Status == http.StatusNotFound:
		return diag.New("Resource Manager finds no storage account %s in the resource group %s of the subscription %s (%v)",
			name, diag.Quote(l.group), diag.Quote(l.subscription), refusal).
			Try("Check storage_account_name, resource_group_name and subscription_id.")
	case refusal.Status == http.StatusForbidden:
		return diag.New("%s has no permission to %s the storage account %s (%v)", l.who, action, name, refusal).
			Try("Grant %s on the account. %s", permission, readWithEntra)
	}
	return diag.New("Resource Manager refuses to %s the storage account %s (%v)", action, name, refusal).
		Try("Check subscription_id and tenant_id. %s", readWithEntra)
}
