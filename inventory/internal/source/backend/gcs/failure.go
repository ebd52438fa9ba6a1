package gcs

import (
	"errors"
	"net/http"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
)

func signInFailure(who string, err error) error {
	if _, worded := errors.AsType[diag.Problem](err); worded {
		return diag.At("signing in to Google", err)
	}
	refusal, refused := errors.AsType[rest.Refusal](err)
	if !refused {
		return diag.New("cannot sign in with %s: %s", who, rest.FirstLine(err.Error())).
			Try("Correct those credentials, or set others in GOOGLE_CREDENTIALS.")
	}
	return diag.New("Google refuses %s, which may have expired or been revoked (%v)", who, refusal).
		Try("Renew them. For gcloud's, run `gcloud auth application-default login`.")
}

func impersonationFailure(who, target string, err error) error {
	refusal, refused := errors.AsType[rest.Refusal](err)
	switch {
	case !refused:
		return diag.At("signing in to Google", err)
	case refusal.Status == http.StatusUnauthorized:
		return expired(who, refusal)
	}
	return diag.New("%s cannot impersonate %s (%v)", who, diag.Quote(target), refusal).
		Try("Check the account's name, and grant roles/iam.serviceAccountTokenCreator on it and on each delegate.")
}

func expired(who string, refusal rest.Refusal) error {
	return diag.New("Google does not accept %s: expired or not valid (%v)", who, refusal).
		Try("Sign in again. An access token lasts an hour, and is used ahead of any other credentials.")
}

// An action is what a request to Cloud Storage was for.
type action struct{ name, permission string }

var (
	reading = action{"read the state", "storage.objects.get"}
	listing = action{"list the states", "storage.objects.list"}
)

// failure words what Cloud Storage said. Here a 404 is about the bucket.
func (s *store) failure(what action, who string, err error) error {
	refusal, refused := errors.AsType[rest.Refusal](err)
	aboutKey := strings.Contains(refusal.Message, "encrypt")
	switch {
	case !refused:
		return err
	case refusal.Status == http.StatusNotFound:
		return diag.New("the bucket %s does not exist", diag.Quote(s.bucket)).
			Try("Check its name, and the endpoint if one is set.")
	case refusal.Status == http.StatusUnauthorized:
		return expired(who, refusal)
	case refusal.Status == http.StatusForbidden:
		return diag.New("%s has no permission to %s (%v)", who, what.name, refusal).
			Try("Grant %s on the bucket, as roles/storage.objectViewer does. "+
				"Without the right to list, a misspelt name gets this answer too.", what.permission)
	case refusal.Status == http.StatusBadRequest && aboutKey && s.key.Key == "":
		return diag.New("the state is encrypted with a customer-supplied key").
			Try("Set encryption_key or GOOGLE_ENCRYPTION_KEY to that key.")
	case refusal.Status == http.StatusBadRequest && aboutKey:
		return diag.New("the state was not written with this encryption key (%v)", refusal).
			Try("Set encryption_key or GOOGLE_ENCRYPTION_KEY as it is set for Terraform.")
	}
	return diag.New("Cloud Storage refuses to %s (%v)", what.name, refusal).Try("Check the bucket and the endpoint.")
}
