package s3

import (
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const checkEndpoint = "Check the endpoint: it must be the S3 API's, not a console's or a login page's. " +
	"Most servers but AWS's need use_path_style = true."

// readFailure words the failure to read the state at key.
func (s *store) readFailure(key string, err error) error {
	a, answered := answerIn(err)
	if !answered {
		return s.unanswered(err)
	}
	if problem := s.bucketProblem(a); problem != nil {
		return problem
	}
	if problem := s.encryptionProblem(a); problem != nil {
		return problem
	}
	object := diag.Quote(key) + " in bucket " + diag.Quote(s.bucket)
	switch {
	case a.status == http.StatusNotFound && a.header.Get("X-Amz-Delete-Marker") == "true":
		return backend.NoState{Problem: diag.New("no state: the object %s was deleted", object).
			Try("Check the key. If it is right, restore an earlier version of the object.")}
	case a.status == http.StatusNotFound && !a.isWebPage():
		return backend.NoState{Problem: diag.New("no state: there is no object %s", object).
			Try("Check the key. If it is right, run `terraform apply` first.")}
	case a.code == "InvalidObjectState":
		return diag.New("the object %s is archived", object).
			Try("Restore it to a storage class that can be read at once.")
	case a.status == http.StatusForbidden && !a.isWebPage():
		return s.denied(object)
	}
	return otherAnswer(a)
}

// denied is no [backend.NoState]: a caller must not conclude that the stack was never applied.
func (s *store) denied(object string) error {
	fix := "Check the key, and that this identity has s3:GetObject on it. " +
		"Without s3:ListBucket, S3 gives the same answer for an object that is missing."
	if s.customerKey.key != nil {
		fix += " It also does for a wrong sse_customer_key."
	}
	return diag.New("access denied (403): there is no permission to read %s, or it does not exist", object).
		Try("%s", fix)
}

// listFailure words the failure to list the keys under prefix.
func (s *store) listFailure(prefix string, err error) error {
	a, answered := answerIn(err)
	if !answered {
		return s.unanswered(err)
	}
	if problem := s.bucketProblem(a); problem != nil {
		return problem
	}
	if a.status == http.StatusForbidden && !a.isWebPage() {
		return diag.New("access denied (403): there is no permission to list bucket %s", diag.Quote(s.bucket)).
			Try("Grant s3:ListBucket for the prefix %s. Or name each state or workspace, with no glob.", diag.Quote(prefix))
	}
	return otherAnswer(a)
}

// bucketProblem words an answer that any request to the bucket would have had. It is nil for others.
func (s *store) bucketProblem(a answer) error {
	asked, actual := s.session.s3.Options().Region, a.bucketRegion()
	aboutRegion := a.status == http.StatusBadRequest || a.isRedirect()
	switch {
	case aboutRegion && actual != "" && actual != asked:
		return diag.New("wrong region: bucket %s is in %s, not in %s", diag.Quote(s.bucket), actual, asked).
			Try("Set region = %q in the backend, or AWS_REGION=%s where it has none.", actual, actual)
	case a.code == "PermanentRedirect", a.code == "IllegalLocationConstraintException", a.code == "InvalidRegion",
		a.code == "AuthorizationHeaderMalformed" && a.mentions("region"):
		return diag.New("wrong region: bucket %s is not in %s", diag.Quote(s.bucket), asked).
			Try("Set the bucket's region in the backend, or in AWS_REGION where it has none.")
	case a.code == "NoSuchBucket":
		return diag.New("the bucket %s does not exist", diag.Quote(s.bucket)).
			Try("Check its name%s.", s.addressAdvice())
	case a.code == "InvalidBucketName":
		return diag.New("%s cannot be the name of a bucket", diag.Quote(s.bucket)).
			Try("Check its name%s.", s.addressAdvice())
	}
	return s.session.credentialsProblem(a)
}

func (s *store) addressAdvice() string {
	switch {
	case s.session.endpoint == "":
		return ". If it is not at AWS, set AWS_ENDPOINT_URL"
	case !s.pathStyle:
		return " and the endpoint, and whether the server needs use_path_style = true"
	}
	return " and the endpoint"
}

// encryptionProblem is nil unless the answer is about how the object is encrypted.
// S3 has no codes for these.
func (s *store) encryptionProblem(a answer) error {
	refused := a.status == http.StatusBadRequest || a.status == http.StatusForbidden
	aboutKey := a.mentions("encryption") || a.mentions("customer")
	switch {
	case !refused:
		return nil
	case a.mentions("kms:") || a.mentions("kms key") || a.mentions("master key"):
		return diag.New("access denied: the state is encrypted with a KMS key that this identity cannot use").
			Try("Grant it kms:Decrypt on that key, and check that the key is enabled.")
	case !aboutKey:
		return nil
	case s.customerKey.key == nil:
		return diag.New("the state is encrypted with a customer key (SSE-C), and none was sent").
			Try("Set encrypt = true in the backend, and the key in sse_customer_key or AWS_SSE_CUSTOMER_KEY.")
	case a.mentions("secure connection"):
		return diag.New("the server takes a customer key only over TLS").Try("Use an https:// endpoint.")
	}
	return diag.New("the state is not encrypted with the customer key that was sent").
		Try("Correct sse_customer_key or AWS_SSE_CUSTOMER_KEY, or unset it if the state has no such key.")
}

func otherAnswer(a answer) error {
	switch {
	case a.isRedirect():
		return diag.New("the server answered with a redirect (%d), which a signed request does not follow", a.status).
			Try(checkEndpoint)
	case a.status >= http.StatusInternalServerError,
		a.status == http.StatusTooManyRequests,
		a.status == http.StatusProxyAuthRequired:
		return backend.Unexpected(a.status)
	case a.isWebPage():
		return backend.WebPage("an answer of S3")
	case a.code != "" && a.status >= http.StatusBadRequest:
		return diag.New("the server refused the request: %d %s", a.status, a.code).Try(checkEndpoint)
	}
	return backend.NoAnswer{Problem: diag.New("the server's answer (%d) is not one of S3", a.status).Try(checkEndpoint)}
}

// unanswered adds what is particular to S3 to the usual advice.
func (s *store) unanswered(err error) error {
	lookup, unresolved := errors.AsType[*net.DNSError](err)
	worded := unreachable(err)
	problem, ok := errors.AsType[diag.Problem](worded)
	switch {
	case !ok || !unresolved:
		return worded
	case s.session.endpoint == "":
		return problem.Try("Check the region. %s", problem.Fix)
	case strings.HasPrefix(lookup.Name, s.bucket+"."):
		return problem.Try("Set use_path_style = true, so that the bucket is no part of the host name. %s", problem.Fix)
	}
	return problem
}

func unreachable(err error) error {
	worded := backend.Unreachable(err)
	problem, ok := errors.AsType[diag.Problem](worded)
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); ok && untrusted {
		return problem.Try("Name a PEM file that holds its authority in AWS_CA_BUNDLE or custom_ca_bundle.")
	}
	return worded
}
