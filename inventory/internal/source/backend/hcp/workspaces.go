package hcp

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// A scope says which of an organization's workspaces belong to a stack, and what the stack calls them.
type scope struct {
	name    string // if set, the only one
	alias   string // what the stack calls that one
	prefix  string
	tags    tags
	project string
}

// remoteName returns the server's name for one of the stack's workspaces.
func (s scope) remoteName(local string) string {
	switch {
	case s.name != "":
		return s.name
	case strings.HasPrefix(local, s.prefix):
		return local
	}
	return s.prefix + local
}

// localName keeps the prefix where the rest would stand for another workspace, or for none.
func (s scope) localName(remote string) string {
	local := strings.TrimPrefix(remote, s.prefix)
	if local == "" || local == backend.DefaultWorkspace || s.remoteName(local) != remote {
		return remote
	}
	return local
}

type workspace struct {
	ID         string `json:"id"`
	Attributes struct {
		Name        string   `json:"name"`
		Locked      bool     `json:"locked"`
		TagNames    []string `json:"tag-names"`
		Permissions struct {
			ReadState   right `json:"can-read-state-versions"`
			ReadOutputs right `json:"can-read-state-outputs"`
		} `json:"permissions"`
	} `json:"attributes"`
	Relationships struct {
		Project      reference `json:"project"`
		StateVersion reference `json:"current-state-version"`
		LockedBy     reference `json:"locked-by"`
	} `json:"relationships"`
}

// A right is nil if the server does not say.
type right *bool

func denied(r right) bool { return r != nil && !*r }

func (w workspace) id() string { return w.ID }

func (w workspace) String() string { return diag.Quote(w.Attributes.Name) }

func (w workspace) path() string { return "workspaces/" + url.PathEscape(w.ID) }

func (s *store) organizationPath() string { return "organizations/" + url.PathEscape(s.organization) }

func (s *store) workspacePath(name string) string {
	return s.organizationPath() + "/workspaces/" + url.PathEscape(name)
}

// Workspace gives the default one where a choice is lacking. Reading that fails with the choices.
func (s *store) Workspace(chosen string) (string, error) {
	unchosen := chosen == "" || chosen == backend.DefaultWorkspace
	switch {
	case s.name == "" && unchosen:
		return backend.DefaultWorkspace, nil
	case s.name == "":
		return chosen, nil
	case unchosen, chosen == s.name:
		return s.alias, nil
	}
	return "", diag.New("the backend names the workspace %s, so %s cannot be read", diag.Quote(s.name), diag.Quote(chosen)).
		Try("Unset --workspace, TF_INVENTORY_WORKSPACE and TF_WORKSPACE, or change the name.")
}

func (s *store) Workspaces(ctx context.Context) ([]string, error) {
	if s.name != "" {
		return []string{s.alias}, nil
	}
	a, err := s.server.signIn(ctx)
	if err != nil {
		return nil, err
	}
	names, err := s.list(ctx, a)
	return names, a.explain(err)
}

// list filters what the server sends: its search for a name is fuzzy, and an old one ignores what it does not know.
func (s *store) list(ctx context.Context, a api) ([]string, error) {
	filter := url.Values{}
	s.tags.addTo(filter)
	if s.prefix != "" {
		filter.Set("search[name]", s.prefix)
	}
	project, err := s.projectID(ctx, a)
	if err != nil {
		return nil, err
	}
	if project != "" {
		filter.Set("filter[project][id]", project)
	}
	found, err := all[workspace](ctx, a, s.organizationPath()+"/workspaces", filter)
	if err != nil {
		return nil, s.inOrganization(a, err)
	}

	names := make([]string, len(found))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for i, w := range found {
		if !strings.HasPrefix(w.Attributes.Name, s.prefix) || project != "" && w.Relationships.Project.Data.ID != project {
			continue
		}
		group.Go(func() error {
			tagged, err := s.hasTags(ctx, a, w)
			if tagged {
				names[i] = s.localName(w.Attributes.Name)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	return slices.Compact(names), nil
}

type project struct {
	Name string `json:"name"`
}

// projectID returns "" if no project narrows the stack's workspaces.
// Beside a name, a project says only where Terraform would create the workspace.
func (s *store) projectID(ctx context.Context, a api) (string, error) {
	if s.project == "" || s.name != "" {
		return "", nil
	}
	return s.projectIDs.Get(ctx, s.project, func(ctx context.Context) (string, error) {
		projects, err := all[resource[project]](ctx, a, s.organizationPath()+"/projects", nil)
		if err != nil {
			return "", s.inOrganization(a, err)
		}
		var names []string
		for _, p := range projects {
			if p.Attributes.Name == s.project {
				return p.ID, nil
			}
			names = append(names, p.Attributes.Name)
		}
		return "", notSeen("project", s.project, s.organization).Try("%s", diag.Choose(s.project, names))
	})
}

// inOrganization words the failure to list what the organization has.
func (s *store) inOrganization(a api, err error) error {
	if !notFound(err) {
		return err
	}
	problem := notSeen("organization", s.organization, s.server.host)
	return backend.UnknownWorkspace{Problem: problem.Try("Check its name, and the token from %s.", a.token.origin)}
}

func notSeen(kind, name, place string) diag.Problem {
	return diag.New("the %s %s does not exist in %s, or the token has no permission to see it",
		kind, diag.Quote(name), diag.Quote(place))
}

// find returns a workspace of the stack.
func (s *store) find(ctx context.Context, a api, local string) (workspace, error) {
	if s.name == "" && local == backend.DefaultWorkspace {
		return workspace{}, s.unknown(ctx, a, "", diag.New("no workspace is chosen, and this backend has no default one"))
	}
	name := s.remoteName(local)
	typed := s.localName(name)
	w, err := one[workspace](ctx, a, s.workspacePath(name))
	if notFound(err) {
		return w, s.unknown(ctx, a, typed, notSeen("workspace", name, s.organization))
	}
	if err != nil || len(s.tags) == 0 {
		return w, err
	}
	tagged, err := s.hasTags(ctx, a, w)
	if err != nil {
		return w, err
	}
	if !tagged {
		return w, s.unknown(ctx, a, typed, diag.New("the workspace %v does not have the tags %v", w, s.tags))
	}
	// Terraform reads a chosen workspace without the right to see its project.
	project, _ := s.projectID(ctx, a)
	if project != "" && w.Relationships.Project.Data.ID != project {
		problem := diag.New("the workspace %v is not in the project %s", w, diag.Quote(s.project))
		return w, s.unknown(ctx, a, typed, problem)
	}
	return w, nil
}

// unknown completes a problem with the workspaces that there are, if they can be listed soon.
func (s *store) unknown(ctx context.Context, a api, typed string, problem diag.Problem) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	names, err := s.list(ctx, a)
	_, noOrganization := errors.AsType[backend.UnknownWorkspace](err)
	switch {
	case noOrganization:
		return err
	case typed == "" && err != nil:
		problem = problem.Try("Pass --workspace, or set TF_WORKSPACE.")
	case typed == "":
		problem = problem.Try("Pass --workspace, or set TF_WORKSPACE. %s", diag.Choose("", names))
	case err != nil:
		problem = problem.Try("Check its name, and the token from %s.", a.token.origin)
	default:
		problem = problem.Try("%s", diag.Choose(typed, names))
	}
	return backend.UnknownWorkspace{Problem: problem}
}
