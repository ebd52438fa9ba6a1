package s3

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// An answer is a service's refusal of a request.
type answer struct {
	status  int
	code    string // such as NoSuchKey; "" if there is none
	message string // only to be searched: it can repeat any header of the request
	header  http.Header
}

// answerIn returns the answer behind an error, unless the request got none.
func answerIn(err error) (answer, bool) {
	failed, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || failed.Response == nil || failed.Response.Response == nil || failed.Response.StatusCode == 0 {
		return answer{}, false
	}
	found := answer{status: failed.Response.StatusCode, header: failed.Response.Header}
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		found.message = strings.ToLower(refusal.ErrorMessage())
		if regexp.MustCompile(`^([A-Z]+[a-z0-9]+){1,10}$`).MatchString(refusal.ErrorCode()) {
			found.code = refusal.ErrorCode()
		}
	}
	return found, true
}

func (a answer) mentions(text string) bool { return strings.Contains(a.message, text) }

// bucketRegion returns the region that the server says the bucket is in, or "".
func (a answer) bucketRegion() string {
	// Without the header, a complaint about the signature's region names the right one.
	_, expected, _ := strings.Cut(a.message, "expecting ")
	expected, _, _ = strings.Cut(strings.TrimPrefix(expected, "'"), "'")
	for _, region := range []string{a.header.Get("X-Amz-Bucket-Region"), expected} {
		if regexp.MustCompile(`^[\w-]{1,40}$`).MatchString(region) {
			return region
		}
	}
	return ""
}

func (a answer) isRedirect() bool {
	return a.status >= http.StatusMultipleChoices && a.status < http.StatusBadRequest
}

func (a answer) isWebPage() bool { return strings.HasPrefix(a.header.Get("Content-Type"), "text/html") }
