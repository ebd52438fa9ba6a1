package gcs

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/signin"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

type store struct {
	*session
	layout
	endpoint *url.URL
	account  *account // nil for an emulator
	key      signin.CustomerKey
}

func (s *store) Location(workspace string) string {
	location := "gs://" + s.bucket + "/" + s.stateObject(workspace)
	if s.endpoint.String() != "https://storage."+publicUniverse+apiRoot {
		location += " at " + s.endpoint.String()
	}
	return location
}

func (s *store) Workspaces(ctx context.Context) ([]string, error) {
	if s.object != "" {
		return []string{backend.DefaultWorkspace}, nil
	}
	var workspaces []string
	err := s.eachObject(ctx, url.Values{"prefix": {s.prefix}, "delimiter": {"/"}}, func(name string) {
		if workspace := s.workspaceOf(name); workspace != "" {
			workspaces = append(workspaces, workspace)
		}
	})
	slices.Sort(workspaces)
	return workspaces, err
}

func (s *store) Beside(ctx context.Context, start string) ([]string, error) {
	folder, _ := path.Split(s.stateObject(backend.DefaultWorkspace))
	var names []string
	err := s.eachObject(ctx, url.Values{"prefix": {folder + start}}, func(name string) {
		names = append(names, strings.TrimPrefix(name, folder))
	})
	return names, err
}

// eachObject visits every object that a query lists, through all pages.
func (s *store) eachObject(ctx context.Context, query url.Values, visit func(name string)) error {
	user, err := s.signIn(ctx, s.account)
	if err != nil {
		return err
	}
	query.Set("fields", "kind,items(name),nextPageToken")
	followed := map[string]bool{}
	for {
		var page struct {
			Kind          string
			Items         []struct{ Name string }
			NextPageToken string
		}
		if err := user.request(s.address("", query)).Decode(ctx, s.client(), &page); err != nil {
			return s.failure(listing, user.who, err)
		}
		if page.Kind != "storage#objects" && page.Items == nil && page.NextPageToken == "" {
			return rest.Garbled(s.endpoint.Host) // any JSON decodes as an empty last page
		}
		for _, item := range page.Items {
			visit(item.Name)
		}
		switch {
		case page.NextPageToken == "":
			return nil
		case followed[page.NextPageToken]:
			return rest.Garbled(s.endpoint.Host)
		}
		followed[page.NextPageToken] = true
		query.Set("pageToken", page.NextPageToken)
	}
}

func (s *store) Stat(ctx context.Context, workspace string) (backend.Status, error) {
	return s.inspect(ctx, workspace, url.Values{"fields": {"generation"}}, func(request rest.Request) (string, error) {
		var object struct{ Generation string }
		err := request.Decode(ctx, s.client(), &object)
		return object.Generation, err
	})
}

func (s *store) Get(ctx context.Context, workspace string, _ state.Need) (io.ReadCloser, backend.Status, error) {
	var body io.ReadCloser
	status, err := s.inspect(ctx, workspace, url.Values{"alt": {"media"}}, func(request rest.Request) (string, error) {
		response, err := request.Send(ctx, s.client())
		if err != nil {
			return "", err
		}
		body = response.Body
		return response.Header.Get("X-Goog-Generation"), nil
	})
	return body, status, err
}

// inspect has a request for a state sent, and looks for the state's lock meanwhile.
func (s *store) inspect(
	ctx context.Context, workspace string, query url.Values, send func(rest.Request) (generation string, err error),
) (backend.Status, error) {
	user, err := s.signIn(ctx, s.account)
	if err != nil {
		return backend.Status{}, err
	}
	lock := backend.Meanwhile(ctx, func(ctx context.Context) (*backend.Lock, error) { return s.lock(ctx, user, workspace) })

	request := user.request(s.address(s.stateObject(workspace), query))
	if s.key.Key != "" {
		request.Header.Set("X-Goog-Encryption-Algorithm", "AES256")
		request.Header.Set("X-Goog-Encryption-Key", s.key.Key)
		request.Header.Set("X-Goog-Encryption-Key-Sha256", s.key.SHA256)
	}
	generation, err := send(request)
	// The generation is told also to those without the key, so holding it is part of the identity.
	status := backend.Status{Version: generation, Identity: backend.Digest(user.identity, s.key.SHA256)}
	status.Lock, status.LockErr = lock()
	if notFound(err) {
		return status, s.missing(ctx, user, workspace)
	}
	if err != nil {
		return status, s.failure(reading, user.who, err)
	}
	return status, nil
}

// missing tells a missing object from a missing bucket, which get the same status.
func (s *store) missing(ctx context.Context, user grant, workspace string) error {
	query := url.Values{"prefix": {s.prefix}, "maxResults": {"1"}}
	if err := user.request(s.address("", query)).Decode(ctx, s.client(), new(struct{})); notFound(err) {
		return s.failure(listing, user.who, err)
	}
	problem := diag.New("the bucket %s has no object %s", diag.Quote(s.bucket), diag.Quote(s.stateObject(workspace)))
	return backend.NoState{Problem: problem.Try("Check the prefix, or run `terraform apply` if the stack is new.")}
}

func notFound(err error) bool {
	refusal, _ := errors.AsType[rest.Refusal](err)
	return refusal.Status == http.StatusNotFound
}

// address returns the URL of an object, whose name is one segment, or for "" that of the listing.
func (s *store) address(object string, query url.Values) *url.URL {
	u := *s.endpoint
	u.RawQuery = query.Encode()
	u.RawPath = u.EscapedPath() + "/b/" + url.PathEscape(s.bucket) + "/o"
	u.Path += "/b/" + s.bucket + "/o"
	if object != "" {
		u.RawPath += "/" + url.PathEscape(object)
		u.Path += "/" + object
	}
	return &u
}
