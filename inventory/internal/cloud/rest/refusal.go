package rest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

const (
	maxRefusalSize = 64 << 10
	maxMessage     = 400
)

// A Refusal is a response with another status than 200. [Advice.Explain] words it.
// Its texts are one line each, without the credentials of the request.
type Refusal struct {
	Status  int
	Code    string // such as NoSuchKey
	Message string
}

func (r Refusal) Error() string { return strings.TrimSpace(fmt.Sprint("HTTP ", r.Status, " ", r.Code)) }

func readRefusal(request *http.Request, response *http.Response) Refusal {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalSize))
	code, message := codeAndMessage(body)
	code = cmp.Or(response.Header.Get("X-Ms-Error-Code"), code)
	secrets := secretsOf(request)
	return Refusal{response.StatusCode, Code(printable(code, secrets)), printable(message, secrets)}
}

// Code returns text if it looks like the code of an error, and so is safe to show.
func Code(text string) string {
	if !regexp.MustCompile(`^(([A-Z]+[a-z0-9]+){1,10}|[a-z]+(_[a-z]+){1,5})$`).MatchString(text) {
		return ""
	}
	return text
}

// codeAndMessage reads the errors of OAuth, of Google's and Azure's APIs, and plain text.
func codeAndMessage(body []byte) (code, message string) {
	var oauth struct {
		Error       string `json:"error"`
		Description string `json:"error_description"`
		Message     string `json:"message"`
	}
	if json.Unmarshal(body, &oauth) == nil {
		return oauth.Error, cmp.Or(oauth.Description, oauth.Message)
	}
	var api struct {
		Error struct {
			Code    any    `json:"code"` // Azure's is a name, Google's repeats the status
			Message string `json:"message"`
		} `json:"error"`
	}
	if json.Unmarshal(body, &api) == nil {
		code, _ = api.Error.Code.(string)
		return code, api.Error.Message
	}
	if strings.ContainsAny(string(body), "<{") {
		return "", ""
	}
	return "", string(body)
}

// secretsOf lists the credentials in a request, which a service may quote in its answer.
func secretsOf(request *http.Request) []string {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	secrets := []string{token, request.Header.Get("X-Goog-Encryption-Key"), request.URL.RawQuery}
	if request.GetBody == nil {
		return secrets
	}
	body, _ := request.GetBody()
	encoded, _ := io.ReadAll(body)
	form, _ := url.ParseQuery(string(encoded))
	for _, field := range []string{"assertion", "client_assertion", "client_secret", "refresh_token", "subject_token"} {
		secrets = append(secrets, form.Get(field), url.QueryEscape(form.Get(field)))
	}
	return secrets
}

func printable(text string, secrets []string) string {
	// The longest go first, since one may hold another.
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	return FirstLine(text)
}

// FirstLine cuts what a service or a program said to what fits in a message.
func FirstLine(text string) string {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, unicode.IsControl); end >= 0 {
		text = text[:end]
	}
	return diag.Clip(text, maxMessage)
}
