//go:build unix

package main

import (
	"fmt"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func (b *bench) s3Cases() []benchmark {
	store := b.newMinIO()
	read := func(name string, hosts int, args string, target cost) benchmark {
		ours := b.onS3(store, hosts, b.binary, args)
		theirs := b.onS3(store, hosts, "terraform", "output -json")
		return benchmark{"S3, " + name, outputJSON + " with the AWS provider", ours, theirs, target}
	}
	const direct = "--list --read direct"
	// The proxy keeps the Host header, which is signed.
	proxy := b.serveSlowly(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", store.address
	}}, 100*time.Millisecond)
	return []benchmark{
		read("3 hosts, through terraform-exec", 3, "--list", cost{cpu: 0.15, memory: 1.1}),
		read("3 hosts, direct", 3, direct, cost{cpu: 0.025, memory: 0.30}),
		read("10,000 machines, direct", 10_000, direct, cost{cpu: 0.20, memory: 0.25}),
		// The turn that warms up fills the cache.
		read("the same, cached and unchanged", 10_000, direct+" --cache 1h", cost{cpu: 0.05, memory: 0.25}),
		{
			"S3, 50 stacks with 100 ms of delay, direct", "one such stack",
			b.manyOnS3(store, proxy, 50), b.manyOnS3(store, proxy, 1), cost{wall: 3},
		},
	}
}

const awsStack = `terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
  backend "s3" {
    bucket                      = %q
    key                         = %q
    region                      = %q
    endpoints                   = { s3 = "http://%s" }
    use_path_style              = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
    skip_metadata_api_check     = true
  }
}
`

// onS3 returns a job in an initialised stack that has the real AWS provider.
func (b *bench) onS3(store *minIO, hosts int, program, args string) job {
	dir := filepath.Join(b.dir, "s3-"+strconv.Itoa(hosts))
	command := append([]string{program}, strings.Fields(args)...)
	return job{dir: dir, args: command, env: b.awsEnvironment(), prepare: func() error {
		key := strconv.Itoa(hosts) + ".tfstate"
		if err := store.putState(key, stack(hosts)); err != nil {
			return err
		}
		source := fmt.Appendf(nil, awsStack, bucket, key, region, store.address)
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), source, 0o644); err != nil {
			return err
		}
		plugins := "-plugin-dir=" + filepath.Join(b.tools, "bench", "plugins")
		_, err := job{dir: dir, args: []string{"terraform", "init", plugins}, env: b.awsEnvironment()}.measure()
		return err
	}}
}

// manyOnS3 returns a job that reads some states of 3 hosts through a proxy, with no checkout.
func (b *bench) manyOnS3(store *minIO, proxy string, stacks int) job {
	dir := filepath.Join(b.dir, "s3-stacks"+strconv.Itoa(stacks))
	env := append(b.awsEnvironment(), "AWS_ENDPOINT_URL_S3="+proxy)
	return job{dir: dir, args: []string{b.binary, "--list"}, env: env, prepare: func() error {
		config := []byte(sameAddresses + "sources:\n")
		for i := range stacks {
			key := fmt.Sprintf("stacks/%d.tfstate", i)
			if err := store.putState(key, stack(3)); err != nil {
				return err
			}
			config = fmt.Appendf(config, "  - {path: \"s3://%s/%s\", prefix: s%d-}\n", bucket, key, i)
		}
		return saveConfig(dir, string(config))
	}}
}

// awsEnvironment signs in to MinIO, and keeps the user's own AWS settings and cache out of it.
func (b *bench) awsEnvironment() []string {
	return []string{
		"HOME=" + b.dir, "XDG_CACHE_HOME=", "AWS_PROFILE=", "AWS_SESSION_TOKEN=", "AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey, "AWS_REGION=" + region,
	}
}
