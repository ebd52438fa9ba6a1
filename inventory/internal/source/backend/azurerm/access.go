package azurerm

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/url"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/azure"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

const (
	storageResource = "https://storage.azure.com"
	readWithEntra   = "With the role Storage Blob Data Reader, ARM_USE_AZUREAD=true reads without a key."
)

// An access says how the blobs are reached. At most one of key, sas, entra and lookUpKey is set.
type access struct {
	key       string
	sas       url.Values
	entra     bool
	lookUpKey bool

	lookUpEndpoint bool
	subscription   string
	resourceGroup  string
	principal      azure.Principal // zero if nothing needs a token
}

func accessOf(a *cloud.Arguments) access {
	acc := access{
		lookUpEndpoint: a.Bool("lookup_blob_endpoint", false, "ARM_USE_DNS_ZONE_ENDPOINT"),
		subscription:   azure.Setting(a, "subscription_id"),
		resourceGroup:  a.Text("resource_group_name"),
	}
	key, sas := azure.Setting(a, "access_key"), azure.Setting(a, "sas_token")
	switch {
	case key != "":
		acc.key = key
		if _, err := base64.StdEncoding.DecodeString(key); err != nil {
			a.Report(diag.New("access_key (or ARM_ACCESS_KEY) is not a key in base64").
				Try("Give it the account's key alone, not a connection string or a SAS token."))
		}
	case sas != "":
		var err error
		acc.sas, err = url.ParseQuery(strings.TrimPrefix(sas, "?"))
		if err != nil || !acc.sas.Has("sig") || strings.Contains(sas, "://") {
			a.Report(diag.New("sas_token (or ARM_SAS_TOKEN) is not a SAS token").
				Try("Give it all that follows the ? of a signed URL. In a shell, put that in quotes."))
		}
	case a.Bool("use_azuread_auth", false, "ARM_USE_AZUREAD"):
		acc.entra = true
	default:
		acc.lookUpKey = true
	}

	switch {
	case acc.lookUpKey && acc.resourceGroup == "":
		a.Report(diag.New("nothing says how to reach the storage account").
			Try("Set ARM_USE_AZUREAD=true to read as your Entra ID identity, or ARM_ACCESS_KEY, or ARM_SAS_TOKEN. " +
				"Or give the backend a resource_group_name, to have the key looked up."))
	case acc.lookUpEndpoint && acc.resourceGroup == "":
		a.Report(diag.New("lookup_blob_endpoint needs resource_group_name").Try("Give the backend that too."))
	case acc.entra || acc.looksUp():
		acc.principal = azure.PrincipalOf(a)
	}
	return acc
}

func (acc access) looksUp() bool { return acc.lookUpKey || acc.lookUpEndpoint }

func (acc access) advice() rest.Advice {
	const firewall = " The account's firewall must also let this machine in."
	advice := rest.Advice{
		Missing: "Check container_name.",
		Other:   "Check container_name and key, and that customer_provided_key is set as for OpenTofu.",
	}
	switch {
	case acc.entra:
		advice.Who = acc.principal.String()
		advice.Denied = "Grant the role Storage Blob Data Reader on the container. " +
			"Owner and Contributor do not include it." + firewall
		advice.NotSignedIn = "Check that tenant_id is the account's tenant, and sign in again."
	case acc.sas != nil:
		advice.Who = "the SAS token" + expiry(acc.sas)
		advice.Denied = "Use a current token for this container, " +
			"with the permission to read (r), and for a glob to list (l)." + firewall
		advice.NotSignedIn = "Set a new one for this account in sas_token or ARM_SAS_TOKEN. " + readWithEntra
	default:
		advice.Who = "the access key"
		advice.Denied = "Check that the key is this account's." + firewall
		advice.NotSignedIn = "Check that the key is this account's and was not rotated, and this machine's clock. " + readWithEntra
	}
	return advice
}

// expiry returns "" unless a token says that its time is over. Azure's refusal does not tell that from a wrong one.
func expiry(sas url.Values) string {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", time.DateOnly} {
		if end, err := time.Parse(layout, sas.Get("se")); err == nil && end.Before(time.Now()) {
			return ", which expired on " + end.UTC().Format("2006-01-02 at 15:04 UTC")
		}
	}
	return ""
}

// A connection is all that a request for a blob needs, besides a SAS token.
type connection struct {
	endpoint string
	key      string
	bearer   string
	identity string // stable, and no secret
}

// connect makes a request only for what no store has asked lately.
func (b bucket) connect(ctx context.Context) (connection, error) {
	located, err := b.session.Locate(ctx, b.cloud)
	if err != nil {
		return connection{}, err
	}
	var found account
	if b.access.looksUp() {
		found, err = b.lookUp(ctx, located)
		if err != nil {
			return connection{}, err
		}
	}

	c := connection{endpoint: cmp.Or(found.endpoint, "https://"+b.account+".blob."+located.StorageSuffix)}
	switch {
	case b.access.entra:
		token, err := b.session.Token(ctx, b.access.principal, located, storageResource)
		if err != nil {
			return connection{}, err
		}
		c.bearer, c.identity = token.Value, token.Identity()
	case b.access.sas != nil:
		c.identity = cloud.Digest(b.access.sas.Encode())
	default:
		// Each key of an account has every right on it, however it was come by.
		c.key, c.identity = cmp.Or(b.access.key, found.key), "account key"
	}
	return c, nil
}
