package cli

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/manualtest"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/naming"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
)

func TestReferenceOfSettings(t *testing.T) {
	rows := [][]string{{"Flag", "Key", "Meaning", "Default", "A source's own"}}
	for _, row := range settings.Table() {
		key, ofSource := manualtest.Code(row.Key), ""
		if row.Is(settings.NoKey) {
			key = ""
		}
		if row.Is(settings.OfSource) {
			ofSource = "yes"
		}
		rows = append(rows, []string{usageOf(row), key, helpOf(row), manualtest.Code(row.Default), ofSource})
	}
	manualtest.Check(t, "settings", manualtest.Table(rows))
}

func TestReferenceOfCommands(t *testing.T) {
	rows := [][]string{{"Command", "Flag", "Meaning"}}
	for _, row := range listCommand().flags {
		rows = append(rows, []string{usageOf(row), "", row.Help})
	}
	for _, c := range commands() {
		summary := c.summary
		if summary == "" {
			summary, _, _ = strings.Cut(strings.ReplaceAll(c.about, "\n", " "), ".")
		}
		usage := strings.TrimSpace(c.name + " " + c.operandText() + " " + c.trailer)
		rows = append(rows, []string{manualtest.Code(usage), "", summary})
		for _, row := range c.ownFlags() {
			help := helpOf(row)
			if row == format.Row {
				help = manualtest.Code(c.formats...)
			}
			if row.Default != "" {
				help += " (default " + manualtest.Code(row.Default) + ")"
			}
			rows = append(rows, []string{"", usageOf(row), help})
		}
	}
	manualtest.Check(t, "commands", manualtest.Table(rows))
}

func usageOf(row *settings.Row) string {
	usage := strings.TrimSpace("--" + row.Flag + " " + row.Arg)
	if row.Split != nil {
		usage += "..."
	}
	return manualtest.Code(usage)
}

func helpOf(row *settings.Row) string {
	if len(row.Choices) == 0 {
		return row.Help
	}
	return row.Help + ": " + manualtest.Code(row.Choices...)
}

func TestReferenceOfStatuses(t *testing.T) {
	manualtest.Check(t, "statuses", manualtest.Table([][]string{
		{"Status", "Meaning"},
		{strconv.Itoa(exitOK), "Fine"},
		{strconv.Itoa(exitFailed), "The inventory could not be built, a file could not be written, or the run was interrupted"},
		{strconv.Itoa(exitUsage), "Wrong usage of a flag or a variable"},
		{strconv.Itoa(exitNo), "The answer is no: a failed check, an unknown host, a plan that wipes, a difference, a host that is not up"},
	}))
}

func TestReferenceOfFunctions(t *testing.T) {
	manualtest.Check(t, "functions", "Functions: "+manualtest.Code(expr.Functions()...)+".\n")
}

func TestReferenceOfWords(t *testing.T) {
	rows := [][]string{{"Suggests", "Words"}}
	for _, row := range naming.Table() {
		rows = append(rows, []string{row.Suggests, strings.Join(strings.Fields(row.Words), " ")})
	}
	manualtest.Check(t, "words", manualtest.Table(rows))
}
