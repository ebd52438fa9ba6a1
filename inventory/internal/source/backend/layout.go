package backend

import (
	"cmp"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// A Layout says which objects of a bucket are a stack's states.
type Layout struct {
	// Default is the state of the default workspace.
	Default string
	// Before and After surround the name of any other workspace. With neither, there are no others.
	Before, After string
}

func (l Layout) hasWorkspaces() bool { return l.Before != "" || l.After != "" }

func (l Layout) object(workspace string) string {
	if workspace == DefaultWorkspace {
		return l.Default
	}
	return l.Before + workspace + l.After
}

// workspaceOf returns false for an object that is not the state of a named workspace.
func (l Layout) workspaceOf(object string) (string, bool) {
	name, starts := strings.CutPrefix(object, l.Before)
	name, ends := strings.CutSuffix(name, l.After)
	return name, starts && ends && isWorkspaceName(name) && name != DefaultWorkspace
}

// isWorkspaceName refuses those that, as a part of an object's name, would lead to some other state.
func isWorkspaceName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/")
}

// Workspace implements [Store].
func (l Layout) Workspace(chosen string) (string, error) {
	chosen = cmp.Or(chosen, DefaultWorkspace)
	switch {
	case !isWorkspaceName(chosen):
		return "", diag.New("%s cannot be the name of a workspace", diag.Quote(chosen)).
			Try("Give the name alone, as `terraform workspace list` shows it.")
	case chosen != DefaultWorkspace && !l.hasWorkspaces():
		return "", diag.New("the object %s is not named as Terraform names a state, so it has no workspace %s",
			diag.Quote(l.Default), diag.Quote(chosen)).Try("Choose no workspace, or name the object of that workspace.")
	}
	return chosen, nil
}
