//go:build unix

package main

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json/jsontext"
)

// The generated stack has an aws_instance, a volume and an attachment for each
// host, in four fleets, two of them in modules. Its attributes follow the schema
// of hashicorp/aws 6. Its addresses are from the benchmarking range 198.18.0.0/15.

type fleet struct{ module, role string }

var fleets = []fleet{{"", "web"}, {"", "app"}, {"module.data", "db"}, {"module.data.module.cache", "cache"}}

type host int

func (h host) role() string { return fleets[int(h)%len(fleets)].role }
func (h host) name() string { return fmt.Sprintf("%s-%06d", h.role(), int(h)) }
func (h host) zone() string { return "us-east-1" + string("abc"[h%3]) }
func (h host) address() string {
	return fmt.Sprintf("198.%d.%d.%d", 18+(h+1)>>16, (h+1)>>8&255, (h+1)&255)
}

func (h host) id(prefix string) string {
	digest := sha256.Sum256(fmt.Append(nil, prefix, h))
	return fmt.Sprintf("%s-0%x", prefix, digest[:8])
}

const arn = "arn:aws:ec2:us-east-1:123456789012"

func (h host) instance() string {
	tags := fmt.Sprintf(`{"Env":%q,"Name":%q,"Role":%q}`, []string{"prod", "staging", "dev"}[h%3], h.name(), h.role())
	return fmt.Sprintf(`{"ami":"ami-0a1b2c3d4e5f60718","arn":"`+arn+`:instance/%[1]s","associate_public_ip_address":false,"availability_zone":%[2]q,
"capacity_reservation_specification":[{"capacity_reservation_preference":"open","capacity_reservation_target":[]}],
"cpu_options":[{"amd_sev_snp":"","core_count":1,"nested_virtualization":"","threads_per_core":2}],"credit_specification":[{"cpu_credits":"unlimited"}],
"disable_api_stop":false,"disable_api_termination":false,"ebs_block_device":[],"ebs_optimized":false,"enable_primary_ipv6":null,
"enclave_options":[{"enabled":false}],"ephemeral_block_device":[],"force_destroy":false,"get_password_data":false,"hibernation":false,"host_id":"",
"host_resource_group_arn":null,"iam_instance_profile":%[3]q,"id":%[1]q,"instance_initiated_shutdown_behavior":"stop","instance_lifecycle":"",
"instance_market_options":[],"instance_state":"running","instance_type":"t3.medium","ipv6_address_count":0,"ipv6_addresses":[],"key_name":"deploy",
"launch_template":[],"maintenance_options":[{"auto_recovery":"default"}],"metadata_options":[{"http_endpoint":"enabled","http_protocol_ipv6":"disabled",
"http_put_response_hop_limit":2,"http_tokens":"required","instance_metadata_tags":"disabled"}],"monitoring":false,"network_interface":[],"outpost_arn":"",
"password_data":"","placement_group":"","placement_group_id":"","placement_partition_number":0,
"primary_network_interface":[{"delete_on_termination":true,"network_interface_id":%[4]q}],"primary_network_interface_id":%[4]q,
"private_dns":"ip-198-18-%[8]d.ec2.internal","private_dns_name_options":[{"enable_resource_name_dns_a_record":false,
"enable_resource_name_dns_aaaa_record":false,"hostname_type":"ip-name"}],"private_ip":%[5]q,"public_dns":"","public_ip":"","region":"us-east-1",
"root_block_device":[{"delete_on_termination":true,"device_name":"/dev/xvda","encrypted":true,"iops":3000,"kms_key_id":"","tags":{},"tags_all":{},
"throughput":125,"volume_id":%[6]q,"volume_size":20,"volume_type":"gp3"}],"secondary_network_interface":[],"secondary_private_ips":[],
"security_groups":[],"source_dest_check":true,"spot_instance_request_id":"","subnet_id":"subnet-0a1b2c3d4e5f60718","tags":%[7]s,"tags_all":%[7]s,
"tenancy":"default","timeouts":null,"user_data":null,"user_data_base64":null,"user_data_replace_on_change":false,"volume_tags":null,
"vpc_security_group_ids":["sg-0a1b2c3d4e5f60718"]}`, h.id("i"), h.zone(), h.role(), h.id("eni"), h.address(), h.id("root"), tags, int(h))
}

func (h host) volume() string {
	return fmt.Sprintf(`{"arn":"`+arn+`:volume/%[1]s","availability_zone":%[2]q,"create_time":"2026-01-01T00:00:00Z","encrypted":true,
"final_snapshot":false,"id":%[1]q,"iops":3000,"kms_key_id":"","multi_attach_enabled":false,"outpost_arn":"","region":"us-east-1","size":100,
"snapshot_id":"","tags":{"Name":"%[3]s-data"},"tags_all":{"Name":"%[3]s-data"},"throughput":125,"timeouts":null,"type":"gp3",
"volume_initialization_rate":0}`, h.id("vol"), h.zone(), h.name())
}

func (h host) attachment() string {
	return fmt.Sprintf(`{"device_name":"/dev/sdf","force_detach":null,"id":%q,"instance_id":%q,"region":"us-east-1","skip_destroy":null,
"stop_instance_before_detaching":null,"timeouts":null,"volume_id":%q}`, h.id("vai"), h.id("i"), h.id("vol"))
}

type resourceType struct {
	name       string
	attributes func(host) string
	extra      string // the rest of an instance in a state
}

var resourceTypes = []resourceType{
	{"aws_ebs_volume", host.volume, `"schema_version":0,"private":"bnVsbA=="`},
	{"aws_instance", host.instance, fmt.Sprintf(`"schema_version":2,"private":"%0176d"`, 0)},
	{"aws_volume_attachment", host.attachment, `"schema_version":0,"private":"bnVsbA==","dependencies":["aws_ebs_volume.fleet","aws_instance.fleet"]`},
}

const stateHead = `{"version":4,"terraform_version":"1.11.0","serial":1,"lineage":"00000000-0000-4000-8000-000000000000",`

// A stack writes documents about this many hosts.
type stack int

// list writes items with commas between them.
func list(w io.Writer, from, to, step int, item func(i int)) {
	for i := from; i < to; i += step {
		if i > from {
			fmt.Fprint(w, ",")
		}
		item(i)
	}
}

func (s stack) ips(w io.Writer, text func(host) string) {
	fmt.Fprint(w, "{")
	list(w, 0, int(s), 1, func(i int) { fmt.Fprintf(w, "%q:%q", host(i).name(), text(host(i))) })
	fmt.Fprint(w, "}")
}

func (s stack) state(w io.Writer) {
	fmt.Fprint(w, stateHead, `"outputs":{"target_nodes_ips":{"value":`)
	s.ips(w, host.address)
	fmt.Fprint(w, `,"type":["object",`)
	s.ips(w, func(host) string { return "string" })
	fmt.Fprint(w, `]}},"resources":[`)
	list(w, 0, min(len(fleets), int(s))*len(resourceTypes), 1, func(n int) {
		first, t := n/len(resourceTypes), resourceTypes[n%len(resourceTypes)]
		fmt.Fprint(w, "{")
		if fleets[first].module != "" {
			fmt.Fprintf(w, `"module":%q,`, fleets[first].module)
		}
		fmt.Fprintf(w, `"mode":"managed","type":%q,"name":%q,"provider":"provider[\"hashicorp/aws\"]","instances":[`, t.name, fleets[first].role)
		list(w, first, int(s), len(fleets), func(i int) {
			fmt.Fprintf(w, `{"index_key":%q,"attributes":%s,"sensitive_attributes":[],"identity_schema_version":0,%s}`, host(i).name(), t.attributes(host(i)), t.extra)
		})
		fmt.Fprint(w, "]}")
	})
	fmt.Fprint(w, `],"check_results":null}`)
}

// plan replaces every machine. It has the changes, which guard decodes, and not
// the two further copies of the state that a real plan holds.
func (s stack) plan(w io.Writer) {
	fmt.Fprint(w, `{"format_version":"1.2","output_changes":{"target_nodes_ips":{"actions":["update"],"before":`)
	s.ips(w, host.address)
	fmt.Fprint(w, `}},"resource_changes":[`)
	list(w, 0, int(s)*len(resourceTypes), 1, func(n int) {
		h, t := host(n/len(resourceTypes)), resourceTypes[n%len(resourceTypes)]
		fmt.Fprintf(w, `{"module_address":%q,"mode":"managed","type":%q,"name":%q,"index":%q,"action_reason":"replace_because_cannot_update",
"change":{"actions":["delete","create"],"before":%[5]s,"after":%[5]s,"replace_paths":[["availability_zone"]]}}`,
			fleets[int(h)%len(fleets)].module, t.name, h.role(), h.name(), t.attributes(h))
	})
	fmt.Fprint(w, "]}")
}

// save writes a document indented as Terraform indents a state. It streams, since
// a child's peak memory, as Linux reports it, is never below this process's.
func save(path string, document func(io.Writer)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	compact, pipe := io.Pipe()
	defer compact.Close()
	go func() {
		buffered := bufio.NewWriter(pipe)
		document(buffered)
		pipe.CloseWithError(buffered.Flush())
	}()
	unchecked := jsontext.AllowDuplicateNames(true) // the check would hold every name
	decoder, encoder := jsontext.NewDecoder(compact, unchecked), jsontext.NewEncoder(file, unchecked, jsontext.WithIndent("  "))
	for err == nil {
		var token jsontext.Token
		token, err = decoder.ReadToken()
		if err == nil {
			err = encoder.WriteToken(token)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, file.Close())
}
