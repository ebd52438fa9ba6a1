package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// platformTags name each platform to pip. The binary is static, so it suits any C library. Go needs macOS 12.
var platformTags = map[string][]string{
	"linux/amd64":   {"manylinux_2_17_x86_64", "musllinux_1_1_x86_64"},
	"linux/arm64":   {"manylinux_2_17_aarch64", "musllinux_1_1_aarch64"},
	"darwin/amd64":  {"macosx_12_0_x86_64"},
	"darwin/arm64":  {"macosx_12_0_arm64"},
	"windows/amd64": {"win_amd64"},
	"windows/arm64": {"win_arm64"},
}

const metadata = `Metadata-Version: 2.1
Name: tf-inventory
Version: %s
Summary: Gives Ansible its hosts from Terraform's state or outputs
`

// wheel packs the binary as a script, which pip puts on PATH as it is.
func (b build) wheel() (file, error) {
	tags := platformTags[b.system+"/"+b.architecture]
	if tags == nil {
		return file{}, errors.New("pip's name for this platform is not known: add it to platformTags")
	}
	program := "tf-inventory"
	if b.system == "windows" {
		program += ".exe"
	}
	binary, err := os.ReadFile(filepath.Join(b.dir, program))
	if err != nil {
		return file{}, err
	}
	built, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return file{}, err
	}
	version := pythonVersion(built.Main.Version)
	stem := "tf_inventory-" + version
	description := []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: false\n")
	for _, tag := range tags {
		description = fmt.Appendf(description, "Tag: py3-none-%s\n", tag)
	}
	parts := []file{
		{stem + ".data/scripts/" + program, binary},
		{stem + ".dist-info/METADATA", fmt.Appendf(nil, metadata, version)},
		{stem + ".dist-info/WHEEL", description},
	}
	data, err := zipped(append(parts, record(stem+".dist-info/RECORD", parts)))
	return file{stem + "-py3-none-" + strings.Join(tags, ".") + ".whl", data}, err
}

var (
	tagged = regexp.MustCompile(`^v(\d+\.\d+\.\d+)(-(?:a|alpha|b|beta|rc)\.?\d+)?$`)
	pseudo = regexp.MustCompile(`^v(\d+\.\d+\.\d+)-.*(\d{14})-[0-9a-f]{12}`)
)

// pythonVersion writes a module's version as pip wants it, in the same order.
func pythonVersion(version string) string {
	if m := tagged.FindStringSubmatch(version); m != nil {
		return m[1] + strings.NewReplacer("-", "", ".", "", "alpha", "a", "beta", "b").Replace(m[2])
	}
	if m := pseudo.FindStringSubmatch(version); m != nil {
		return m[1] + ".dev" + m[2]
	}
	return "0.0.0.dev0"
}

// record lists the parts of a wheel, and itself.
func record(name string, parts []file) file {
	var lines []byte
	for _, part := range parts {
		sum := sha256.Sum256(part.data)
		lines = fmt.Appendf(lines, "%s,sha256=%s,%d\n", part.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(part.data))
	}
	return file{name, fmt.Appendf(lines, "%s,,\n", name)}
}

func zipped(parts []file) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range parts {
		header := &zip.FileHeader{Name: part.name, Method: zip.Deflate}
		header.SetMode(0o644)
		if strings.Contains(part.name, ".data/scripts/") {
			header.SetMode(0o755)
		}
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = w.Write(part.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
