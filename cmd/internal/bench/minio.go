//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

const (
	bucket    = "states"
	region    = "us-east-1"
	accessKey = "benchkey"
	secretKey = "benchsecret"
)

// A minIO is an S3 server on loopback, which starts when the first state is put.
type minIO struct {
	address string // once it has started
	scratch string
	start   func() error
}

func (b *bench) newMinIO() *minIO {
	m := &minIO{scratch: filepath.Join(b.dir, "upload.tfstate")}
	m.start = sync.OnceValue(func() error { return b.startMinIO(m) })
	return m
}

func (b *bench) startMinIO(m *minIO) error {
	var err error
	if m.address, err = freeAddress(); err != nil {
		return err
	}
	program := filepath.Join(b.tools, "storage", "bin", "minio")
	server := exec.Command(program, "server", "--quiet", "--address", m.address, filepath.Join(b.dir, "minio"))
	server.Env = []string{
		"HOME=" + b.dir, "MINIO_ROOT_USER=" + accessKey, "MINIO_ROOT_PASSWORD=" + secretKey,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
	}
	return b.startServer(server, func() error { return m.put(bucket, http.NoBody, 0) })
}

// putState goes through a file, to keep this process small: see [save].
func (m *minIO) putState(key string, s stack) error {
	if err := m.start(); err != nil {
		return err
	}
	if err := save(m.scratch, s.state); err != nil {
		return err
	}
	file, err := os.Open(m.scratch)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return m.put(bucket+"/"+key, file, info.Size())
}

func (m *minIO) put(path string, body io.Reader, size int64) error {
	const unsigned = "UNSIGNED-PAYLOAD"
	request, err := http.NewRequest(http.MethodPut, "http://"+m.address+"/"+path, body)
	if err != nil {
		return err
	}
	request.ContentLength = size
	request.Header.Set("X-Amz-Content-Sha256", unsigned)
	identity := aws.Credentials{AccessKeyID: accessKey, SecretAccessKey: secretKey}
	err = v4.NewSigner().SignHTTP(context.Background(), identity, request, unsigned, "s3", region, time.Now())
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("MinIO answers %s to PUT %s", response.Status, path)
	}
	return nil
}
