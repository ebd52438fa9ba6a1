package azurerm

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const storageResource = "https://storage.azure.com"

// An access says how the blobs are reached. At most one of key, sas, entra and lookUpKey is set.
type access struct {
	key       string
	sas       url.Values
	entra     bool
	lookUpKey bool

	lookUpEndpoint bool
	subscription   string
	resourceGroup  string
	principal      principal // zero if nothing needs a token
}

func accessOf(a *backend.Arguments) (access, error) {
	acc := access{
		lookUpEndpoint: a.Bool("lookup_blob_endpoint", false, "ARM_USE_DNS_ZONE_ENDPOINT"),
		subscription:   setting(a, "subscription_id"),
		resourceGroup:  a.Text("resource_group_name"),
	}
	key, sas := setting(a, "access_key"), setting(a, "sas_token")
	var err error
	switch {
	case key != "":
		acc.key, err = key, checkKey(key)
	case sas != "":
		acc.sas, err = parseSAS(sas)
	case a.Bool("use_azuread_auth", false, "ARM_USE_AZUREAD"):
		acc.entra = true
	default:
		acc.lookUpKey = true
	}
	if err != nil {
		return access{}, err
	}

	switch {
	case acc.lookUpKey && acc.resourceGroup == "":
		return access{}, diag.New("nothing says how to reach the storage account").
			Try("Set ARM_USE_AZUREAD=true to read as your Entra ID identity, or ARM_ACCESS_KEY, or ARM_SAS_TOKEN. " +
				"Or give the backend a resource_group_name, to have the key looked up.")
	case acc.lookUpEndpoint && acc.resourceGroup == "":
		return access{}, diag.New("lookup_blob_endpoint needs resource_group_name").Try("Give the backend that too.")
	case acc.entra || acc.looksUp():
		acc.principal, err = principalOf(a)
	}
	return acc, err
}

func (acc access) looksUp() bool { return acc.lookUpKey || acc.lookUpEndpoint }

func checkKey(key string) error {
	if _, err := base64.StdEncoding.DecodeString(key); err != nil {
		return diag.New("access_key (or ARM_ACCESS_KEY) is not a key in base64").
			Try("Give it the account's key alone, not a connection string or a SAS token.")
	}
	return nil
}

func parseSAS(token string) (url.Values, error) {
	sas, err := url.ParseQuery(strings.TrimPrefix(token, "?"))
	if err != nil || !sas.Has("sig") || strings.Contains(token, "://") {
		return nil, diag.New("sas_token (or ARM_SAS_TOKEN) is not a SAS token").
			Try("Give it all that follows the ? of a signed URL. In a shell, put that in quotes.")
	}
	return sas, nil
}

// A pass is all that a request for a blob needs. One of key, sas and bearer is set.
type pass struct {
	endpoint string
	key      string
	sas      url.Values
	bearer   string

	identity string // stable, and no secret
	who      string // for messages
}

func (s *store) pass(ctx context.Context) (pass, error) {
	azure, err := s.findCloud(ctx, s.cloud)
	if err != nil {
		return pass{}, err
	}
	var found account
	if s.access.looksUp() {
		found, err = s.lookUp(ctx, azure)
		if err != nil {
			return pass{}, err
		}
	}

	p := pass{endpoint: cmp.Or(found.endpoint, "https://"+s.account+".blob."+azure.storageSuffix)}
	switch {
	case s.access.entra:
		user, err := s.token(ctx, tokenRequest{s.access.principal, azure.login, storageResource})
		if err != nil {
			return pass{}, err
		}
		p.bearer, p.identity, p.who = user.value, user.identity(), s.access.principal.String()
	case s.access.sas != nil:
		p.sas, p.identity, p.who = s.access.sas, backend.Digest(s.access.sas.Encode()), "the SAS token"
	default:
		// Each key of an account has every right on it, however it was come by.
		p.key, p.identity, p.who = cmp.Or(s.access.key, found.key), "account key", "the access key"
	}
	return p, nil
}
