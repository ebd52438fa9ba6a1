package azurerm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/lease"

	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/signin"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const (
	// workspaceMark stands between the key and a workspace's name, with no separator.
	workspaceMark = "env:"
	lockMetadata  = "terraformlockid"
	// folderMetadata marks the blob that stands for a folder, in an account with a hierarchical namespace.
	folderMetadata = "hdi_isfolder"
	// apiVersion is Terraform's. Clouds and emulators that lag behind refuse the library's own.
	apiVersion = "2023-11-03"
)

type store struct {
	*session
	account, container, key string

	cloud       cloudChoice
	access      access
	customerKey signin.CustomerKey
}

func (s *store) blobName(workspace string) string {
	if workspace == backend.DefaultWorkspace {
		return s.key
	}
	return s.key + workspaceMark + workspace
}

// workspaceOf returns "" for a blob that is no state of this stack.
func (s *store) workspaceOf(name string) string {
	if name == s.key {
		return backend.DefaultWorkspace
	}
	workspace, marked := strings.CutPrefix(name, s.key+workspaceMark)
	if !marked || strings.Contains(workspace, "/") || workspace == backend.DefaultWorkspace {
		return ""
	}
	return workspace
}

func (s *store) Location(workspace string) string {
	location := "azurerm://" + s.account + "/" + s.container + "/" + s.blobName(workspace)
	if s.cloud.name != publicCloud {
		location += " in " + s.cloud.name
	}
	return location
}

func (s *store) Workspace(chosen string) (string, error) {
	return cmp.Or(chosen, backend.DefaultWorkspace), nil
}

func (s *store) Workspaces(ctx context.Context) ([]string, error) {
	var workspaces []string
	err := s.eachBlob(ctx, s.key, func(name string) {
		if workspace := s.workspaceOf(name); workspace != "" {
			workspaces = append(workspaces, workspace)
		}
	})
	slices.Sort(workspaces)
	return workspaces, err
}

func (s *store) Beside(ctx context.Context, start string) ([]string, error) {
	folder, _ := path.Split(s.key)
	var names []string
	err := s.eachBlob(ctx, folder+start, func(name string) { names = append(names, strings.TrimPrefix(name, folder)) })
	return names, err
}

// eachBlob visits every blob whose name starts with prefix, through all pages.
func (s *store) eachBlob(ctx context.Context, prefix string, visit func(name string)) error {
	client, p, err := s.connect(ctx)
	if err != nil {
		return err
	}
	options := &container.ListBlobsFlatOptions{Prefix: &prefix, Include: container.ListBlobsInclude{Metadata: true}}
	followed := map[string]bool{}
	for pages := client.NewListBlobsFlatPager(options); pages.More(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return s.failure(p, "", err)
		}
		next := valueOf(page.NextMarker)
		if page.Segment == nil || followed[next] {
			return rest.Garbled(p.endpoint)
		}
		followed[next] = true
		for _, item := range page.Segment.BlobItems {
			if valueOf(item.Metadata[folderMetadata]) != "true" {
				visit(valueOf(item.Name))
			}
		}
	}
	return nil
}

func (s *store) Stat(ctx context.Context, workspace string) (backend.Status, error) {
	client, p, err := s.connect(ctx)
	if err != nil {
		return backend.Status{}, err
	}
	name := s.blobName(workspace)
	found, err := client.NewBlobClient(name).GetProperties(ctx, &blob.GetPropertiesOptions{CPKInfo: s.encryption()})
	if err != nil {
		return backend.Status{}, s.failure(p, name, err)
	}
	return statusOf(p, found.ETag, found.LeaseStatus, found.Metadata), nil
}

func (s *store) Get(ctx context.Context, workspace string, _ state.Need) (io.ReadCloser, backend.Status, error) {
	client, p, err := s.connect(ctx)
	if err != nil {
		return nil, backend.Status{}, err
	}
	name := s.blobName(workspace)
	found, err := client.NewBlobClient(name).DownloadStream(ctx, &blob.DownloadStreamOptions{CPKInfo: s.encryption()})
	if err != nil {
		return nil, backend.Status{}, s.failure(p, name, err)
	}
	return found.Body, statusOf(p, found.ETag, found.LeaseStatus, found.Metadata), nil
}

// statusOf takes the ETag for the version. A lock's record is in the blob's metadata, so a mere
// plan changes the ETag and costs one download. Content-MD5 would not, but a writer can leave it stale.
func statusOf(p pass, etag *azcore.ETag, leased *lease.StatusType, metadata map[string]*string) backend.Status {
	status := backend.Status{Version: string(valueOf(etag)), Identity: p.identity}
	if valueOf(leased) != lease.StatusTypeLocked {
		return status // a record without a lease is left over from one that was broken
	}
	status.Lock = &backend.Lock{}
	for name, encoded := range metadata {
		if strings.EqualFold(name, lockMetadata) {
			record, _ := base64.StdEncoding.DecodeString(valueOf(encoded))
			_ = json.Unmarshal(record, status.Lock) // the lease is held, whatever the record says
		}
	}
	return status
}

func (s *store) encryption() *blob.CPKInfo {
	if s.customerKey.Key == "" {
		return nil
	}
	return &blob.CPKInfo{
		EncryptionAlgorithm: new(blob.EncryptionAlgorithmTypeAES256),
		EncryptionKey:       &s.customerKey.Key,
		EncryptionKeySHA256: &s.customerKey.SHA256,
	}
}

// connect makes a request only for what no store has asked lately.
func (s *store) connect(ctx context.Context) (*container.Client, pass, error) {
	p, err := s.pass(ctx)
	if err != nil {
		return nil, pass{}, err
	}
	options := &container.ClientOptions{ClientOptions: libraryOptions(s.client())}
	options.PerCallPolicies = []policy.Policy{likeTerraform{p.bearer}}
	address := p.endpoint + "/" + url.PathEscape(s.container)
	if p.sas != nil {
		address += "?" + p.sas.Encode()
	}
	if p.key == "" {
		client, err := container.NewClientWithNoCredential(address, options)
		return client, p, err
	}
	key, err := container.NewSharedKeyCredential(s.account, p.key)
	if err != nil {
		return nil, pass{}, rest.Garbled("Resource Manager") // a key that the user gave was checked
	}
	client, err := container.NewClientWithSharedKeyCredential(address, key, options)
	return client, p, err
}

// likeTerraform is a step of the library's pipeline. Before a request is signed, it gives it the shape of Terraform's.
type likeTerraform struct{ bearer string }

func (step likeTerraform) Do(request *policy.Request) (*http.Response, error) {
	// With slashes escaped, the service might not make the same of a key such as ./app.tfstate.
	address := request.Raw().URL
	address.RawPath = strings.ReplaceAll(address.RawPath, "%2F", "/")
	header := request.Raw().Header
	header["x-ms-version"] = []string{apiVersion} //nolint:staticcheck // the library spells it in lower case
	if step.bearer != "" {
		header.Set("Authorization", "Bearer "+step.bearer)
	}
	return request.Next()
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		return *pointer
	}
	return value
}
