// Command dist builds release archives and their checksums. Run it with `make dist`.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
)

func main() {
	to := pflag.String("to", "dist", "folder for the archives")
	pflag.Parse()
	if err := run(*to, pflag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(to string, platforms []string) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		name, data, err := archive(platform)
		if err == nil {
			err = os.WriteFile(filepath.Join(to, name), data, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	fmt.Print(sums.String())
	return os.WriteFile(filepath.Join(to, "SHA256SUMS"), sums.Bytes(), 0o644)
}

func archive(platform string) (name string, data []byte, err error) {
	system, architecture, _ := strings.Cut(platform, "/")
	staging, err := os.MkdirTemp("", "tf-inventory-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(staging)
	if err := stage(staging, system, architecture); err != nil {
		return "", nil, err
	}
	var out bytes.Buffer
	name = "tf-inventory_" + system + "_" + architecture
	if system == "windows" {
		files := zip.NewWriter(&out)
		err = errors.Join(files.AddFS(os.DirFS(staging)), files.Close())
		return name + ".zip", out.Bytes(), err
	}
	compressed := gzip.NewWriter(&out)
	files := tar.NewWriter(compressed)
	err = errors.Join(files.AddFS(os.DirFS(staging)), files.Close(), compressed.Close())
	return name + ".tar.gz", out.Bytes(), err
}

// stage puts the binary and the manual in dir.
func stage(dir, system, architecture string) error {
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", dir, "./cmd/tf-inventory")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	build.Stderr = os.Stderr
	readme, err := os.ReadFile("README.md")
	return errors.Join(err, build.Run(), os.WriteFile(filepath.Join(dir, "README.md"), readme, 0o644), os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs")))
}
