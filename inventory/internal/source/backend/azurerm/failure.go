package azurerm

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
)

const readWithEntra = "With the role Storage Blob Data Reader, ARM_USE_AZUREAD=true reads without a key."

// failure words the error of a request for a blob or, if that is "", for the listing. It goes by
// the code alone: the service's text quotes the signature, and the library's error the signed URL.
func (s *store) failure(p pass, blob string, err error) error {
	answer, answered := errors.AsType[*azcore.ResponseError](err)
	if !answered {
		return s.unanswered(p, err)
	}
	account := diag.Quote(s.account)
	switch answer.ErrorCode {
	case "BlobNotFound":
		return s.missing(blob)
	case "ContainerNotFound", "InvalidResourceName":
		return diag.New("the storage account %s has no container %s", account, diag.Quote(s.container)).
			Try("Check container_name.")
	case "AccountIsDisabled":
		return diag.New("the storage account %s is disabled", account).Try("Check the state of its subscription.")
	case "KeyBasedAuthenticationNotPermitted":
		return diag.New("the storage account %s does not allow keys, or SAS tokens signed with one", account).
			Try("Unset ARM_ACCESS_KEY and ARM_SAS_TOKEN. " + readWithEntra)
	case "AuthorizationFailure", "AuthorizationSourceIPMismatch":
		return s.turnedAway(p)
	case "BlobUsesCustomerSpecifiedEncryption":
		return diag.New("the state is encrypted with a customer-provided key").
			Try("Set customer_provided_key or ARM_CUSTOMER_PROVIDED_KEY to that key.")
	case "BlobCustomerSpecifiedEncryptionMismatch", "BlobDoesNotUseCustomerSpecifiedEncryption":
		return diag.New("the state was not written with this customer-provided key").
			Try("Set customer_provided_key or ARM_CUSTOMER_PROVIDED_KEY as it is set for OpenTofu.")
	case "BlobArchived", "BlobBeingRehydrated":
		return diag.New("the blob %s is in the archive tier", diag.Quote(blob)).Try("Move it to an online tier.")
	case "AuthenticationFailed", "InvalidAuthenticationInfo", "NoAuthenticationInformation":
		return s.notAccepted(p)
	}

	refusal := rest.Refusal{Status: answer.StatusCode, Code: rest.FirstLine(answer.ErrorCode)}
	switch answer.StatusCode {
	case http.StatusUnauthorized:
		return s.notAccepted(p)
	case http.StatusForbidden:
		return forbidden(p, blob, refusal)
	case http.StatusBadRequest, http.StatusNotFound, http.StatusConflict:
		return diag.New("Blob Storage refuses the request (%v)", refusal).
			Try("Check storage_account_name, container_name and key.")
	}
	return backend.Unexpected(answer.StatusCode)
}

// missing is no [backend.NoState] if Terraform would have used another name. It puts the key
// in a URL unescaped, and so decodes %41 and drops what follows ? or #. OpenTofu does not.
func (s *store) missing(blob string) error {
	problem := diag.New("the container %s has no blob %s", diag.Quote(s.container), diag.Quote(blob))
	if misread, err := url.Parse("./" + s.key); err == nil && misread.Path != "./"+s.key {
		return problem.Try("Terraform keeps the state of such a key in %s. Give that as the key, or pass --read terraform.",
			diag.Quote(strings.TrimPrefix(misread.Path, "./")))
	}
	return backend.NoState{Problem: problem.Try("Check the key, or run `terraform apply` if the stack is new.")}
}

func (s *store) unanswered(p pass, err error) error {
	lookup, unresolved := errors.AsType[*net.DNSError](err)
	_, ofRequest := errors.AsType[*url.Error](err)
	endpoint, _ := url.Parse(p.endpoint)
	switch {
	case unresolved && lookup.IsNotFound && endpoint != nil && lookup.Name == endpoint.Hostname():
		return diag.New("the storage account %s may not exist: DNS does not know %s", diag.Quote(s.account), lookup.Name).
			Try("Check storage_account_name and environment. An account in a DNS zone needs lookup_blob_endpoint.")
	case ofRequest, errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return backend.Unreachable(err)
	}
	return rest.Garbled(p.endpoint)
}

// turnedAway words the one code that stands for a firewall, and on some servers for bad credentials.
func (s *store) turnedAway(p pass) error {
	if expired := expiredSAS(p.sas); expired != nil {
		return expired
	}
	return diag.New("the storage account %s turns away this machine or %s", diag.Quote(s.account), p.who).
		Try("Check that its firewall lets this machine's address in, and that the credentials are this account's.")
}

func (s *store) notAccepted(p pass) error {
	if expired := expiredSAS(p.sas); expired != nil {
		return expired
	}
	problem := diag.New("the storage account %s does not accept %s", diag.Quote(s.account), p.who)
	if p.bearer != "" {
		return problem.Try("Check that tenant_id is the account's tenant, and sign in again.")
	}
	return problem.Try("Check that it is this account's, that the key has not been rotated, and this machine's clock.")
}

// expiredSAS returns nil unless a token says that its time is over.
func expiredSAS(sas url.Values) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", time.DateOnly} {
		if end, err := time.Parse(layout, sas.Get("se")); err == nil && end.Before(time.Now()) {
			return diag.New("the SAS token expired on %s", end.UTC().Format("2006-01-02 at 15:04 UTC")).
				Try("Set a new one in sas_token or ARM_SAS_TOKEN.")
		}
	}
	return nil
}

func forbidden(p pass, blob string, refusal rest.Refusal) error {
	action, right := "read the state", "read (r)"
	if blob == "" {
		action, right = "list the states", "list (l)"
	}
	problem := diag.New("%s has no permission to %s (%v)", p.who, action, refusal)
	if p.sas != nil {
		return problem.Try("Use a token for this container that has the permission to %s.", right)
	}
	return problem.Try("Grant the role Storage Blob Data Reader on the container. Owner and Contributor do not include it.")
}
