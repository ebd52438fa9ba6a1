package source

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

// folderStack goes by what init recorded, unless there is none or the user gives the backend's arguments.
func folderStack(place Place) (s stack, err error) {
	s.folder, err = folder.Read(place.Location, settings.Binary.In(place.Settings))
	if err != nil {
		return s, err
	}
	items := settings.BackendConfig.In(place.Settings)
	s.chosen, s.asItIs = cmp.Or(chosenWorkspace(place.Settings), s.folder.Selected), len(items) == 0
	if s.isRecorded() {
		s.backend = s.folder.Recorded()
		return s, nil
	}
	s.backend, err = s.folder.Declared(items)
	return s, err
}

// appliesOf returns those of the stack in dir, given the program that the user chose or "".
// Terragrunt itself is none: its hooks run before Terraform has begun or after it has ended.
func appliesOf(all folder.Applies, dir, chosen string) folder.Applies {
	return slices.DeleteFunc(slices.Clone(all), func(a folder.Apply) bool {
		wellKnown := strings.HasPrefix(a.Program, "terraform") || strings.Contains(a.Program, "tofu")
		isTerraform := wellKnown || a.Program == filepath.Base(chosen) && !terragrunt.IsProgram(chosen)
		runsHere := paths.Same(a.Dir, dir) || terragrunt.IsCopyOf(a.Dir, dir, a.PWD)
		return !isTerraform || !runsHere
	})
}

// IsStack reports whether dir holds Terraform's files, Terragrunt's or a local state.
func IsStack(dir string) bool {
	if !paths.IsDir(dir) { // opening a pipe would wait for its writer
		return false
	}
	opened, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer opened.Close()
	names, _ := opened.Readdirnames(0) // unsorted: it may be the executable's folder, with thousands
	return slices.ContainsFunc(names, func(name string) bool {
		isState := name == folder.StateName || name == folder.WorkspacesName
		return isState || folder.IsCode(name) || slices.Contains(terragrunt.ConfigFiles, name)
	})
}

func notAStack(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return diag.New("cannot list the folder: %v", errors.Unwrap(err)).Try("Check the path and its permissions.")
	}
	if paths.Exists(filepath.Join(dir, terragrunt.StackFile)) {
		const fix = "Run `terragrunt stack generate` there, and give the units as the source: %s. " +
			"Under a wider glob, also add this folder to exclude, or that file if the glob starts here."
		return diag.New("the folder's %s only describes units, each of which has a state of its own", terragrunt.StackFile).
			Try(fix, filepath.Join(dir, ".terragrunt-stack", "**"))
	}
	var below []string
	for _, entry := range entries[:min(len(entries), 200)] {
		if entry.IsDir() && entry.Name()[0] != '.' && IsStack(filepath.Join(dir, entry.Name())) {
			below = append(below, entry.Name())
		}
	}
	fix := "Run from the stack's folder, or name it with --source or TF_INVENTORY_SOURCE."
	if len(below) > 0 {
		fix += " These subfolders hold Terraform files: " + diag.Join(below) + "."
	}
	fix += adviseGlob(dir)
	if os.Getenv(backendFileVariable) != "" {
		fix = backendFileVariable + " is set, but its file does not say which kind of backend it is for. " +
			"Add that to the config, as in backend: s3\nOr else: " + fix
	}
	return diag.New("not a Terraform folder: it has no *.tf, *.tofu, terragrunt.hcl or terraform.tfstate").Try("%s", fix)
}

// adviseGlob returns a sentence for a folder that has Terragrunt units not far below it, or "".
func adviseGlob(dir string) string {
	for _, below := range []string{"*/", "*/*/", "*/*/*/"} {
		units, _ := fs.Glob(os.DirFS(dir), below+terragrunt.ConfigFiles[0]) // the pattern is valid
		if slices.ContainsFunc(units, func(unit string) bool { return !strings.HasPrefix(unit, ".") }) {
			return " To read the units below it, give the source '" + filepath.Join(dir, "**") + "'."
		}
	}
	return ""
}
