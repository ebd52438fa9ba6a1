package rest

import (
	"io"
	"testing"
)

func TestCauses(t *testing.T) {
	advice := Advice{Who: "the key", Missing: "Look.", Denied: "Grant.", NotSignedIn: "Renew.", Other: "Check."}
	for _, test := range []struct {
		status int
		code   string
		cause  Cause
		want   string
	}{
		{404, "NoSuchKey", Missing, "cannot read it with the key: it does not exist (HTTP 404 NoSuchKey) / Look."},
		{400, "ResourceNotFoundException", Missing, "Look."},
		{403, "", Denied, "no permission (HTTP 403) / Grant."},
		{400, "AccessDeniedException", Denied, "Grant."},
		{403, "AuthorizationPermissionMismatch", Denied, "Grant."},
		{401, "", NotSignedIn, "wrong, or have expired (HTTP 401) / Renew."},
		{400, "ExpiredToken", NotSignedIn, "Renew."},
		{403, "InvalidAccessKeyId", NotSignedIn, "Renew."},
		{403, "SignatureDoesNotMatch", NotSignedIn, "Renew."},
		{403, "RequestTimeTooSkewed", NotSignedIn, "Renew."},
		{403, "AuthenticationFailed", NotSignedIn, "Renew."},
		{429, "", Throttled, "limits the rate"},
		{503, "SlowDown", Throttled, "limits the rate"},
		{400, "ThrottlingException", Throttled, "limits the rate"},
		{400, "ProvisionedThroughputExceededException", Throttled, "limits the rate"},
		{502, "", Unreachable, "is failing (HTTP 502)"},
		{407, "", Unreachable, "HTTPS_PROXY"},
		{409, "BlobArchived", Other, "refused (HTTP 409 BlobArchived) / Check."},
	} {
		refusal := Refusal{Status: test.status, Code: test.code, Message: "s3cr3t"}
		explained := advice.Explain("read it", refusal)
		says(t, explained, test.want)
		if CauseOf(refusal) != test.cause || CauseOf(explained) != test.cause {
			t.Errorf("%v has the cause %v, want %v", refusal, CauseOf(explained), test.cause)
		}
	}
	if CauseOf(NoResponse(io.EOF)) != Unreachable || CauseOf(io.EOF) != Other || advice.Explain("read it", nil) != nil {
		t.Error("an error that is no refusal has the wrong cause")
	}
}
