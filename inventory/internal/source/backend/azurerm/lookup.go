package azurerm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/azure"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

// A lookup asks Resource Manager about a storage account.
type lookup struct {
	manager, subscription, group, account string

	bearer, who   string
	key, endpoint bool // what cannot be done without
}

// An account is what a lookup found.
type account struct{ endpoint, key string }

func (b bucket) lookUp(ctx context.Context, in azure.Cloud) (account, error) {
	user, err := b.session.Token(ctx, b.access.principal, in, in.ResourceManager)
	if err != nil {
		return account{}, err
	}
	l := lookup{
		manager:      in.ResourceManager,
		subscription: cmp.Or(b.access.subscription, user.DefaultSubscription),
		group:        b.access.resourceGroup,
		account:      b.account,
		bearer:       user.Value,
		who:          b.access.principal.String(),
		key:          b.access.lookUpKey,
		endpoint:     b.access.lookUpEndpoint,
	}
	if l.subscription == "" {
		return account{}, diag.New("the storage account cannot be looked up without its subscription").
			Try("Set subscription_id or ARM_SUBSCRIPTION_ID.")
	}
	return b.session.accounts.Get(ctx, l, func(ctx context.Context) (account, error) { return l.run(ctx, b.session.Client()) })
}

func (l lookup) run(ctx context.Context, client *http.Client) (account, error) {
	var answer struct {
		Properties struct{ PrimaryEndpoints struct{ Blob string } }
		Keys       []struct{ Value, Permissions string }
	}
	err := l.ask(ctx, client, http.MethodGet, "", &answer)
	// OpenTofu never asks for the endpoint, so its users may have the right to the keys alone.
	dispensable := rest.CauseOf(err) == rest.Denied && !l.endpoint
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
	advice := rest.Advice{
		Who:    l.who,
		Denied: "Grant " + permission + " on the account. " + readWithEntra,
		Other:  "Check storage_account_name, resource_group_name, subscription_id and tenant_id. " + readWithEntra,
		Quote:  true,
	}
	return advice.Explain(fmt.Sprintf("%s the storage account %s in the resource group %s of the subscription %s",
		action, diag.Quote(l.account), diag.Quote(l.group), diag.Quote(l.subscription)), err)
}
