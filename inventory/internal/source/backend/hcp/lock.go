package hcp

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// A holder is the run, the user or the team that has locked a workspace.
type holder struct {
	Username string    `json:"username"`
	Name     string    `json:"name"`
	Status   string    `json:"status"`
	Created  time.Time `json:"created-at"`
}

// lock makes a request only if the workspace is locked, and does without its answer if it must.
func (s *store) lock(ctx context.Context, a api, w workspace) *backend.Lock {
	if !w.Attributes.Locked {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, backend.Patience(ctx))
	defer cancel()
	var document struct {
		Included []resource[holder] `json:"included"`
	}
	_ = a.get(ctx, s.workspacePath(w.Attributes.Name)+"?include=locked_by", &document)

	by := w.Relationships.LockedBy.Data
	var details holder
	for _, included := range document.Included {
		if included.ID == by.ID {
			details = included.Attributes
		}
	}
	lock := &backend.Lock{Who: cmp.Or(details.Username, details.Name, by.ID)}
	if by.Type == "runs" { // of another holder's lock, the server keeps neither the time nor the purpose
		lock.Operation = operation(details.Status)
		lock.Created = details.Created
	}
	return lock
}

// operation names what a run is at, as Terraform's own lock would.
func operation(status string) string {
	switch {
	case status == "confirmed", strings.Contains(status, "apply"):
		return "OperationTypeApply"
	case strings.Contains(status, "plan"), strings.HasPrefix(status, "cost_"), strings.HasPrefix(status, "policy_"):
		return "OperationTypePlan"
	}
	return ""
}
