package binary

import (
	"bytes"
	"context"

	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// ShowPlan returns the JSON form of a binary plan that was made in a folder.
func ShowPlan(ctx context.Context, p Program, f folder.Folder, planPath string) ([]byte, error) {
	x, err := newSession(ctx, p, f.Dir, f.Env)
	if err != nil {
		return nil, err
	}
	x.secrets = f.Recorded().Secrets()
	// terraform-json has no field for "errored", so the text itself is needed.
	// Asking for the version first keeps that answer out of it.
	err = supervise(ctx, func(ctx context.Context) error {
		_, _, err := x.Version(ctx, false)
		return err
	})
	if err != nil {
		return nil, x.failure(ctx, "version", err)
	}
	var text bytes.Buffer
	x.SetStdout(&text)
	err = supervise(ctx, func(ctx context.Context) error {
		_, err := x.ShowPlanFile(ctx, planPath)
		return err
	})
	if err != nil {
		return nil, x.failure(ctx, "show", err)
	}
	return text.Bytes(), nil
}
