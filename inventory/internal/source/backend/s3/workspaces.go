package s3

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const defaultWorkspacePrefix = "env:"

func (s *store) stateKey(workspace string) string {
	if workspace == backend.DefaultWorkspace {
		return s.key
	}
	return path.Join(s.workspacePrefix, workspace, s.key)
}

func (s *store) Workspace(chosen string) (string, error) {
	// As a part of the key, such a name would lead to some other state.
	if strings.Contains(chosen, "/") || chosen == "." || chosen == ".." {
		return "", diag.New("%s cannot be the name of a workspace", diag.Quote(chosen)).
			Try("Give the name alone, as `terraform workspace list` shows it.")
	}
	return cmp.Or(chosen, backend.DefaultWorkspace), nil
}

// Workspaces leaves out the default one if it is known to have no state. Where listing
// is denied it fails, and does not say, as Terraform does, that there are no others.
func (s *store) Workspaces(ctx context.Context) ([]string, error) {
	if _, err := s.signIn(ctx); err != nil {
		return nil, err
	}
	prefix := strings.TrimPrefix(s.workspacePrefix+"/", "/")
	var names []string
	err := s.eachKey(ctx, prefix, func(key string) {
		name, _, _ := strings.Cut(strings.TrimPrefix(key, prefix), "/")
		if name != "" && s.stateKey(name) == key && name != backend.DefaultWorkspace {
			names = append(names, name)
		}
	})
	if err != nil {
		return nil, err
	}
	_, err = s.head(ctx, s.key)
	if answer, _ := answerIn(err); answer.status != http.StatusNotFound {
		names = append(names, backend.DefaultWorkspace)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (s *store) Beside(ctx context.Context, start string) ([]string, error) {
	if _, err := s.signIn(ctx); err != nil {
		return nil, err
	}
	folder, _ := path.Split(s.key)
	var names []string
	err := s.eachKey(ctx, folder+start, func(key string) { names = append(names, strings.TrimPrefix(key, folder)) })
	return names, err
}

// eachKey visits every key that starts with prefix, through all pages.
func (s *store) eachKey(ctx context.Context, prefix string, visit func(key string)) error {
	request := &awss3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &prefix}
	followed := map[string]bool{}
	for {
		page, err := s.session.s3.ListObjectsV2(ctx, request, s.addressing)
		if err != nil {
			return s.listFailure(prefix, err)
		}
		if page.IsTruncated == nil {
			return otherAnswer(answer{status: http.StatusOK}) // the SDK takes any XML for an empty list
		}
		for _, object := range page.Contents {
			visit(aws.ToString(object.Key))
		}
		next := aws.ToString(page.NextContinuationToken)
		if !*page.IsTruncated && next == "" {
			return nil
		}
		// The SDK's paginator would take the first for the end, and follow the second for ever.
		if next == "" || followed[next] {
			return diag.New("the server's list of bucket %s breaks off before its end", diag.Quote(s.bucket)).
				Try("Name each state or workspace, so that no list is needed.")
		}
		followed[next] = true
		request.ContinuationToken = &next
	}
}
