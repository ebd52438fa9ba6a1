// Command dist builds release archives, wheels and their checksums. Run it with `make dist`.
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

// A build is a folder with the binary for one platform, and the manual.
type build struct{ dir, system, architecture string }

// A file is a package that was made of a build, or a part of one.
type file struct {
	name string
	data []byte
}

func run(to string, platforms []string) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		files, err := packages(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		for _, f := range files {
			if err := os.WriteFile(filepath.Join(to, f.name), f.data, 0o644); err != nil {
				return err
			}
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(f.data), f.name)
		}
	}
	fmt.Print(sums.String())
	return os.WriteFile(filepath.Join(to, "SHA256SUMS"), sums.Bytes(), 0o644)
}

func packages(platform string) ([]file, error) {
	dir, err := os.MkdirTemp("", "tf-inventory-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	system, architecture, _ := strings.Cut(platform, "/")
	b := build{dir, system, architecture}
	if err := b.fill(); err != nil {
		return nil, err
	}
	archive, archiveErr := b.archive()
	wheel, wheelErr := b.wheel()
	return []file{archive, wheel}, errors.Join(archiveErr, wheelErr)
}

func (b build) fill() error {
	compile := exec.Command("go", "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", b.dir, "./cmd/tf-inventory")
	compile.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+b.system, "GOARCH="+b.architecture)
	compile.Stderr = os.Stderr
	if err := compile.Run(); err != nil {
		return err
	}
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(b.dir, "README.md"), readme, 0o644); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(b.dir, "docs"), os.DirFS("docs"))
}

func (b build) archive() (file, error) {
	var out bytes.Buffer
	name := "tf-inventory_" + b.system + "_" + b.architecture
	if b.system == "windows" {
		files := zip.NewWriter(&out)
		err := errors.Join(files.AddFS(os.DirFS(b.dir)), files.Close())
		return file{name + ".zip", out.Bytes()}, err
	}
	compressed := gzip.NewWriter(&out)
	files := tar.NewWriter(compressed)
	err := errors.Join(files.AddFS(os.DirFS(b.dir)), files.Close(), compressed.Close())
	return file{name + ".tar.gz", out.Bytes()}, err
}
