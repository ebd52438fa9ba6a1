//go:build unix

package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// Both configs give the same names, addresses and groups by tag.
const (
	liveConfig = "#!/usr/bin/env tf-inventory\nsources: [terraform.tfstate]\nlive: true\nhostnames: [live.instance_id]\n"
	peerConfig = `plugin: amazon.aws.aws_ec2
regions: [%s]
hostnames: [instance-id]
compose: {ansible_host: public_ip_address | default(private_ip_address)}
keyed_groups: [{key: tags, prefix: tag}]
`
)

// liveCases sets --live against Ansible's own plugin, with a moto that is to listen at an address.
func (b *bench) liveCases(address string) []benchmark {
	ec2 := &moto{url: "http://" + address}
	ec2.start = sync.OnceValue(func() error { return b.startMoto(ec2, address) })
	// Each case has a region to itself, so that the peer needs no filter.
	against := func(instances int, region string, target float64) benchmark {
		dir := filepath.Join(b.dir, "live-"+strconv.Itoa(instances))
		list := func(config string) job {
			program := filepath.Join(b.tools, "bench", "bin", "ansible-inventory")
			// boto takes an empty AWS_PROFILE for a name.
			return job{dir: dir, args: []string{"env", "-u", "AWS_PROFILE", program, "--list", "-i", config}, env: b.motoEnvironment(ec2)}
		}
		ours, theirs := list("ours.tfinv"), list("peer.aws_ec2.yml")
		ours.prepare = func() error {
			if err := ec2.prepare(dir, region, instances); err != nil {
				return err
			}
			return errors.Join(ours.expectHosts(instances), theirs.expectHosts(instances))
		}
		name := fmt.Sprintf("`ansible-inventory --list` with `--live`, %d instances", instances)
		return benchmark{name, "the same with `aws_ec2`", ours, theirs, cost{cpu: target}}
	}
	return []benchmark{against(3, "us-east-1", 0.6), against(200, "us-east-2", 0.4)}
}

// motoEnvironment sends every call to moto.
func (b *bench) motoEnvironment(m *moto) []string {
	return append(b.awsEnvironment(),
		"AWS_ENDPOINT_URL="+m.url, "AWS_ENDPOINT_URL_EC2="+m.url, "AWS_ENDPOINT_URL_STS="+m.url, "AWS_EC2_METADATA_DISABLED=true",
		"ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true", "PATH="+filepath.Dir(b.binary)+":"+os.Getenv("PATH"))
}

// expectHosts keeps a run that finds nothing from passing for a quick one.
func (j job) expectHosts(want int) error {
	cmd := exec.Command(j.args[0], j.args[1:]...)
	cmd.Dir, cmd.Env = j.dir, append(os.Environ(), j.env...)
	text, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Errorf("%q: %w\n%s", j.args, err, failed.Stderr)
	}
	var listed struct {
		Meta struct{ Hostvars map[string]any } `json:"_meta"`
	}
	if err := errors.Join(err, json.Unmarshal(text, &listed)); err != nil {
		return err
	}
	if got := len(listed.Meta.Hostvars); got != want {
		return fmt.Errorf("%q gives %d hosts, not %d", j.args, got, want)
	}
	return nil
}

// A moto is EC2 on loopback, which starts on first use. Nothing connects to the addresses that it hands out.
type moto struct {
	url   string
	start func() error
}

func (b *bench) startMoto(m *moto, address string) error {
	host, port, _ := strings.Cut(address, ":")
	server := exec.Command(filepath.Join(b.tools, "storage", "bin", "moto_server"), "-H", host, "-p", port)
	server.Env = []string{"HOME=" + b.dir, "MOTO_EC2_LOAD_DEFAULT_AMIS=false"}
	return b.startServer(server, func() error { return m.call(region, url.Values{"Action": {"DescribeRegions"}}, new(struct{})) })
}

// prepare launches some instances, and writes their state and the configs to dir.
func (m *moto) prepare(dir, region string, instances int) error {
	if err := m.start(); err != nil {
		return err
	}
	state, err := m.launch(region, instances)
	if err != nil {
		return err
	}
	write := func(name string, mode os.FileMode, text string) error {
		return os.WriteFile(filepath.Join(dir, name), []byte(text), mode)
	}
	return errors.Join(
		write("terraform.tfstate", 0o644, state),
		write("ours.tfinv", 0o755, liveConfig),
		write("peer.aws_ec2.yml", 0o644, fmt.Sprintf(peerConfig, region)),
	)
}

// launch returns the state of the new instances.
func (m *moto) launch(region string, count int) (string, error) {
	var image struct {
		ID string `xml:"imageId"`
	}
	if err := m.call(region, url.Values{"Action": {"RegisterImage"}, "Name": {"image"}}, &image); err != nil {
		return "", err
	}
	var launched struct {
		Account   string `xml:"ownerId"`
		Instances []struct {
			ID      string `xml:"instanceId"`
			Public  string `xml:"ipAddress"`
			Private string `xml:"privateIpAddress"`
		} `xml:"instancesSet>item"`
	}
	err := m.call(region, url.Values{
		"Action": {"RunInstances"}, "ImageId": {image.ID}, "MinCount": {strconv.Itoa(count)}, "MaxCount": {strconv.Itoa(count)},
		"TagSpecification.1.ResourceType": {"instance"}, "TagSpecification.1.Tag.1.Key": {"Env"}, "TagSpecification.1.Tag.1.Value": {"prod"},
	}, &launched)
	var objects []string
	for n, i := range launched.Instances {
		objects = append(objects, fmt.Sprintf(`{"index_key": %d, "attributes": {"id": %q, "arn": "arn:aws:ec2:%s:%s:instance/%[2]s", `+
			`"public_ip": %[5]q, "private_ip": %q, "tags": {"Env": "prod"}}}`, n, i.ID, region, launched.Account, i.Public, i.Private))
	}
	return `{"version": 4, "resources": [{"mode": "managed", "type": "aws_instance", "name": "node", "instances": [` +
		strings.Join(objects, ",") + "]}]}", err
}

func (m *moto) call(region string, form url.Values, answer any) error {
	form.Set("Version", "2016-11-15")
	request, err := http.NewRequest(http.MethodPost, m.url, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// moto reads the region and the service here, and checks no signature.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+accessKey+"/20260101/"+region+"/ec2/aws4_request, SignedHeaders=host, Signature=0")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("moto answers %s to %s", response.Status, form.Get("Action"))
	}
	if err != nil {
		return err
	}
	return xml.Unmarshal(body, answer)
}
