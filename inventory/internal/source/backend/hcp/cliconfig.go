package hcp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/parser"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A cliConfig is what the CLI configuration of Terraform, or of OpenTofu, says about hosts.
type cliConfig struct {
	tokens   map[string]token          // by canonical host
	services map[string]map[string]any // likewise; they take the place of discovery
	helper   helper
	// problems are the files that could not be read. As for Terraform, they matter only if no token is found.
	problems diag.List
}

// loadCLIConfigs returns Terraform's configuration and then OpenTofu's, since a state does not say whose it is.
func loadCLIConfigs() []*cliConfig {
	home, _ := os.UserHomeDir()
	terraformFile, tofuFile, dir := under(home, ".terraformrc"), under(home, ".tofurc"), under(home, ".terraform.d")
	if runtime.GOOS == "windows" {
		data := os.Getenv("APPDATA")
		terraformFile, tofuFile, dir = under(data, "terraform.rc"), under(data, "tofu.rc"), under(data, "terraform.d")
	}
	xdgDir := under(os.Getenv("XDG_CONFIG_HOME"), "opentofu")
	dataDirs := []string{dir, under(os.Getenv("XDG_DATA_HOME"), "opentofu")}

	if path := cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), os.Getenv("TERRAFORM_CONFIG")); path != "" {
		return []*cliConfig{loadCLIConfig(dataDirs, []string{path})}
	}
	return []*cliConfig{
		loadCLIConfig(dataDirs, configFiles(firstPresent(terraformFile), dir)),
		loadCLIConfig(dataDirs, configFiles(firstPresent(tofuFile, under(xdgDir, "tofurc")), firstPresent(dir, xdgDir))),
	}
}

// under joins a path, unless its folder is unknown: that must not become the working directory.
func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

func firstPresent(candidates ...string) string {
	for _, path := range candidates {
		if paths.Exists(path) {
			return path
		}
	}
	return ""
}

// configFiles lists a main file and those in a folder, weakest first.
func configFiles(main, dir string) []string {
	paths := []string{main}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tfrc") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func loadCLIConfig(dataDirs, paths []string) *cliConfig {
	config := &cliConfig{tokens: map[string]token{}, services: map[string]map[string]any{}}
	for _, path := range paths {
		file, err := readCLIFile(path)
		if err != nil {
			config.problems.Add(diag.At(path, err))
			continue
		}
		for host, credentials := range file.Credentials {
			config.tokens[canonicalHost(host)] = token{secret: value.Text(credentials["token"]), origin: path}
		}
		for host, block := range file.Hosts {
			config.services[canonicalHost(host)] = block.Services
		}
		for name, block := range file.Helpers {
			config.helper = helper{name: name, args: block.Args, dataDirs: dataDirs}
		}
	}
	return config
}

// A cliFile is written in version 1 of HCL, or in JSON.
type cliFile struct {
	Credentials map[string]map[string]any `hcl:"credentials"`
	Hosts       map[string]struct {
		Services map[string]any `hcl:"services"`
	} `hcl:"host"`
	Helpers map[string]struct {
		Args []string `hcl:"args"`
	} `hcl:"credentials_helper"`
}

func readCLIFile(path string) (file cliFile, err error) {
	text, err := files.Read(path, 1)
	if err != nil {
		return file, diag.New("cannot read this CLI configuration: %v", err).Try("Check the path and its permissions.")
	}
	if err := hcl.Decode(&file, string(value.ToUTF8(text))); err != nil {
		place := "" // the parser's own words may quote a token
		if at, ok := errors.AsType[*parser.PosError](err); ok {
			place = fmt.Sprint(" at line ", at.Pos.Line)
		}
		return file, diag.New("this CLI configuration is not valid%s", place).
			Try("Correct it, or run `terraform login` again.")
	}
	return file, nil
}
