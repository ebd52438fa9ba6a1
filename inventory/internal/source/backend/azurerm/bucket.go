package azurerm

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/xml"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/hashicorp/go-azure-sdk/sdk/auth"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/azure"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// apiVersion is Terraform's. Clouds and emulators that lag behind refuse a later one.
const apiVersion = "2023-11-03"

// A bucket is a container of blobs.
type bucket struct {
	session            *session
	account, container string

	cloud           azure.Cloud
	access          access
	customerKey     cloud.CustomerKey
	encryptionScope string
}

func (b bucket) SignIn(ctx context.Context) (string, error) {
	c, err := b.connect(ctx)
	return c.identity, err
}

// A listing is one page of the answer to List Blobs.
type listing struct {
	XMLName xml.Name `xml:"EnumerationResults"`
	Blobs   *struct {
		Blob []struct {
			Name string
			// IsFolder marks the blob that stands for a folder, in an account with a hierarchical namespace.
			IsFolder string `xml:"Metadata>hdi_isfolder"`
		}
	}
	NextMarker string
}

func (b bucket) List(ctx context.Context, q backend.Query) (backend.Page, error) {
	query := url.Values{"restype": {"container"}, "comp": {"list"}, "include": {"metadata"}}
	for name, text := range map[string]string{"prefix": q.Prefix, "marker": q.Token} {
		if text != "" {
			query.Set(name, text)
		}
	}
	request, err := b.request(ctx, "", query)
	if err != nil {
		return backend.Page{}, err
	}
	body, err := request.Read(ctx, b.session.Client())
	if err != nil {
		return backend.Page{}, err
	}
	var answer listing
	if xml.Unmarshal(body, &answer) != nil || answer.Blobs == nil {
		return backend.Page{}, rest.Garbled(request.URL.Host)
	}
	page := backend.Page{Next: answer.NextMarker}
	for _, blob := range answer.Blobs.Blob {
		if blob.IsFolder != "true" {
			page.Names = append(page.Names, blob.Name)
		}
	}
	return page, nil
}

func (b bucket) Stat(ctx context.Context, name string) (backend.Object, error) {
	body, object, err := b.send(ctx, http.MethodHead, name)
	if err == nil {
		_ = body.Close()
	}
	return object, err
}

func (b bucket) Get(ctx context.Context, name string) (io.ReadCloser, backend.Object, error) {
	return b.send(ctx, http.MethodGet, name)
}

// send takes the ETag for the version. A lock's record is in the blob's metadata, so a mere
// plan changes the ETag and costs one download. Content-MD5 would not, but a writer can leave it stale.
func (b bucket) send(ctx context.Context, method, name string) (io.ReadCloser, backend.Object, error) {
	request, err := b.request(ctx, name, url.Values{})
	if err != nil {
		return nil, backend.Object{}, err
	}
	request.Method = method
	b.addKey(request.Header)
	response, err := request.Send(ctx, b.session.Client())
	if other := terraformsName(name); rest.CauseOf(err) == rest.Missing && other != name {
		err = diag.New("the container %s has no blob %s", diag.Quote(b.container), diag.Quote(name)).
			Try("Terraform keeps the state of such a key in %s. Give that as the key, or pass --read terraform.", diag.Quote(other))
	}
	if err != nil {
		return nil, backend.Object{}, err
	}
	object := backend.Object{Version: response.Header.Get("ETag")}
	// A record without a lease is left over from one that was broken.
	if response.Header.Get("X-Ms-Lease-Status") == "locked" {
		record, _ := base64.StdEncoding.DecodeString(response.Header.Get("X-Ms-Meta-Terraformlockid"))
		object.Lock = backend.ParseLock(bytes.NewReader(record))
	}
	return response.Body, object, nil
}

func (b bucket) addKey(header http.Header) {
	if b.customerKey.Key != "" {
		header.Set("X-Ms-Encryption-Algorithm", "AES256")
		header.Set("X-Ms-Encryption-Key", b.customerKey.Key)
		header.Set("X-Ms-Encryption-Key-Sha256", b.customerKey.SHA256)
	}
}

func (b bucket) Put(ctx context.Context, name string, content []byte, version string) error {
	request, err := b.request(ctx, name, url.Values{})
	if err != nil {
		return err
	}
	request.Method, request.Body = http.MethodPut, content
	request.Header.Set("X-Ms-Blob-Type", "BlockBlob")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Content-Length", strconv.Itoa(len(content))) // it is signed
	if version == "" {
		request.Header.Set("If-None-Match", "*")
	} else {
		request.Header.Set("If-Match", version)
	}
	if b.encryptionScope != "" {
		request.Header.Set("X-Ms-Encryption-Scope", b.encryptionScope)
	}
	b.addKey(request.Header)
	response, err := request.Send(ctx, b.session.Client())
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		return rest.Garbled(request.URL.Host)
	}
	return nil
}

// terraformsName returns the blob that Terraform uses for a name. It puts the name in a URL
// unescaped, and so decodes %41 and drops what follows ? or #. OpenTofu does not.
func terraformsName(name string) string {
	misread, err := url.Parse("./" + name)
	if err != nil {
		return name
	}
	return strings.TrimPrefix(misread.Path, "./")
}

// request asks for a blob or, for "", the container.
func (b bucket) request(ctx context.Context, blob string, query url.Values) (rest.Request, error) {
	c, err := b.connect(ctx)
	if err != nil {
		return rest.Request{}, err
	}
	address, err := url.Parse(c.endpoint)
	if err != nil {
		return rest.Request{}, rest.Garbled("Resource Manager")
	}
	address.Path += "/" + b.container
	if blob != "" {
		address.Path += "/" + blob
	}
	maps.Copy(query, b.access.sas)
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")

	request := rest.Request{URL: address, Bearer: c.bearer, Header: http.Header{"X-Ms-Version": {apiVersion}}}
	if c.key == "" {
		return request, nil
	}
	signer, err := auth.NewSharedKeyAuthorizer(b.account, c.key, auth.SharedKey)
	if err != nil {
		return rest.Request{}, rest.Garbled("Resource Manager") // a key that the user gave was checked
	}
	request.Sign = func(r *http.Request) error { return auth.SetAuthHeader(ctx, r, signer) }
	return request, nil
}
