//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLive(t *testing.T) {
	t.Parallel()
	moto := startEC2(t)
	for _, c := range []struct {
		name string
		test func(*liveBox)
	}{
		{"drift", liveDrift}, {"entries", liveEntries}, {"members", liveMembers}, {"guard", liveGuard}, {"init", liveInit},
		{"kinds", liveKinds}, {"like", liveLike}, {"wait", liveWait}, {"many", liveMany}, {"failures", liveFailures}, {"settings", liveSettings},
		{"rights", liveRights}, // last, since moto then checks every request
	} {
		t.Run(c.name, func(t *testing.T) {
			b := &liveBox{newSandbox(t, systemPath()), moto.in(t, awsRegion)}
			b.env = append(b.env, b.ec2.env()...)
			c.test(b)
		})
	}
}

// A liveBox is a sandbox whose AWS is moto.
type liveBox struct {
	*sandbox
	ec2 *ec2Server
}

type liveInventory struct {
	vars   map[string]map[string]any
	groups map[string][]string
}

func (b *liveBox) list(args ...string) liveInventory {
	b.Helper()
	text := []byte(b.run(append([]string{"tf-inventory", "--list"}, args...)...))
	var parts map[string]struct {
		Hosts    []string
		Hostvars map[string]map[string]any
	}
	must(b.T, json.Unmarshal(text, &parts))
	inv := liveInventory{parts["_meta"].Hostvars, map[string][]string{}}
	for name, group := range parts {
		inv.groups[name] = group.Hosts
	}
	return inv
}

func (b *liveBox) equal(what string, want, got any) {
	b.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		b.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// hosts checks that the inventory has exactly some hosts, at their addresses.
func (b *liveBox) hosts(want map[string]string, args ...string) liveInventory {
	b.Helper()
	inv, got := b.list(args...), map[string]string{}
	for name, vars := range inv.vars {
		got[name] = fmt.Sprint(vars["ansible_host"])
	}
	b.equal(fmt.Sprint("the hosts of ", args), want, got)
	return inv
}

// says checks the exit status, and that the output matches a pattern. --list must print nothing if it fails.
func (b *liveBox) says(status int, pattern string, args ...string) {
	b.Helper()
	r := b.try(append([]string{"tf-inventory"}, args...)...)
	partial := status != 0 && slices.Contains(args, "--list") && r.stdout != ""
	if r.status != status || partial || !regexp.MustCompile("(?s)"+pattern).MatchString(r.stdout+r.stderr) {
		b.Errorf("%q: want exit %d and %q, got exit %d\n%s%s", args, status, pattern, r.status, r.stdout, r.stderr)
	}
}

func withMembers(hosts map[string]string, members []ec2Instance) map[string]string {
	for _, m := range members {
		hosts[m.ID] = m.Public
	}
	return hosts
}

func idsOf(instances []ec2Instance) (ids []string) {
	for _, i := range instances {
		ids = append(ids, i.ID)
	}
	return ids
}

// liveDrift has only a *.tfinv, and no Terraform.
func liveDrift(b *liveBox) {
	ours, members := b.ec2.launch(3), b.ec2.createGroup("drift", 2)
	web, db, bastion := ours[0], ours[1], ours[2]
	b.ec2.launch(1, "TagSpecification.1.ResourceType=instance", "TagSpecification.1.Tag.1.Key=Name", "TagSpecification.1.Tag.1.Value=web")
	b.ec2.createGroup("drift-of-another-stack", 1)
	st := newState().add("aws_instance.web", web.attrs()).add("aws_instance.db", db.attrs()).add("aws_instance.bastion", bastion.attrs())
	b.ec2.s3(http.MethodPut, "/states/drift.tfstate", st.add("aws_autoscaling_group.workers", groupAttrs("drift", 2)).String())
	b.write("prod.tfinv", "#!/usr/bin/env tf-inventory\nsources: [{path: 's3://states/drift.tfstate', live: true}]\ncache: 1h\n"+
		"compose: {size: live.instance_type}\nkeyed_groups: [{key: live.state.name, prefix: is}]\n")
	must(b.T, os.Chmod(filepath.Join(b.dir, "prod.tfinv"), 0o755))
	fullPath := slices.Clone(b.env)
	b.env = append(b.env, "PATH="+filepath.Dir(binary))
	const config = "prod.tfinv"

	b.hosts(withMembers(map[string]string{"web": web.Public, "db": db.Public, "bastion": bastion.Public}, members), config)
	b.run("tf-inventory", config, "snapshot")

	members = b.ec2.scale("drift", 5)
	was := bastion
	bastion = b.ec2.restart(bastion)
	b.ec2.do("Stop", db)
	want := withMembers(map[string]string{"web": web.Public, "db": db.Private, "bastion": bastion.Public}, members)
	inv := b.hosts(want, config)
	b.equal("workers", idsOf(members), inv.groups["workers"])
	b.equal("by tag", idsOf(members), inv.groups["tag_Role_work"])
	b.equal("stopped", [][]string{{"db"}, {"db"}}, [][]string{inv.groups["tf_stopped"], inv.groups["is_stopped"]})
	b.equal("pending", 3, len(inv.groups["tf_new"])+len(inv.groups["tf_recreated"]))
	member := inv.vars[members[0].ID]
	b.equal("a member", []any{members[0].ID, awsRegion + "a", members[0].Private, "t3.micro"},
		[]any{member["tf_id"], member["tf_zone"], member["tf_private_ip"], member["size"]})
	b.equal("the public address", []any{bastion.Public, nil}, []any{inv.vars["bastion"]["tf_public_ip"], inv.vars["db"]["tf_public_ip"]})
	delete(want, "db")
	b.hosts(want, config, "--address", "public")

	b.says(0, "OK: 8 hosts.*EC2 in us-east-1 of account "+motoAccount, config, "check")
	b.says(0, "aws_instance.bastion: its address was "+was.Public+", and is "+bastion.Public+".*aws_instance.db: it has stopped", config, "explain")
	b.says(0, "Cloud +"+db.ID+" +it has stopped", config, "explain", "db")
	b.says(3, members[0].ID+"|"+members[1].ID+"|"+members[2].ID, config, "diff")
	b.says(0, "Host bastion\n +HostName "+bastion.Public, config, "export", "ssh-config")

	b.ec2.do("Start", db)
	b.ec2.do("Terminate", web)
	db, members = b.ec2.running("instance-id", db.ID)[0], b.ec2.scale("drift", 1)
	b.says(1, "aws_instance.web: the state has this machine, but it is gone: EC2 says that "+web.ID+" is terminated", config, "--list")
	b.says(3, "aws_instance.web", config, "check")
	b.hosts(withMembers(map[string]string{"db": db.Public, "bastion": bastion.Public}, members), config, "--ignore", "aws_instance.web")

	need(b.T, "ansible")
	b.env = fullPath
	b.write("site.yml", "[{hosts: all, gather_facts: false, tasks: [{debug: {}}]}]")
	if r := b.try("ansible-playbook", "-i", config, "site.yml", "--list-hosts"); r.status == 0 || !strings.Contains(r.stderr, "aws_instance.web") {
		b.Errorf("Ansible went on: %+v", r)
	}
}

func liveEntries(b *liveBox) {
	all := b.ec2.launch(4)
	web, db, old, jump := all[0], all[1], all[2], all[3]
	machines := func() *tfState {
		return newState().add("aws_instance.web", web.attrs()).add("aws_instance.db", db.attrs()).
			add("aws_instance.old", old.attrs()).add("aws_instance.jump", jump.attrs())
	}
	b.write("outputs.tfstate", machines().
		output("public", attrs{"a": web.Public, "b": db.Public, "c": old.Public, "nas": attrs{"ip": "192.0.2.9", "resource": "none"}}).
		output("private", attrs{"a": web.Private, "b": db.Private}).
		output("names", attrs{"a": web.Name}).
		output("lagging", attrs{"a": attrs{"id": web.ID, "ip": "198.51.100.7", "ansible_port": 2222}}).
		output("guessed", attrs{"old": "old.example.com", "web": "web.example.com"}).
		output("entrance", jump.Public).String())
	b.write("declared.tfstate", machines().add("ansible_host.a", attrs{"id": "a", "name": "a", "variables": attrs{"ansible_host": web.Public}}).String())
	b.write("rendered.tfstate", machines().add("local_file.inventory", attrs{"id": "f", "filename": "inventory.ini", "content": fmt.Sprintf(
		"[web]\n%s\n[db]\nb ansible_host=%s\n[db:vars]\nansible_ssh_common_args='-o ProxyJump=me@%s'\n", web.Public, db.Private, jump.Public)}).String())
	b.write("machines.tfstate", newState().add("aws_instance.web", web.attrs()).output("hosts", attrs{"a": web.Public}).String())
	b.write("composed.yml", "sources: [machines.tfstate]\ncompose: {ansible_host: attrs.public_ip, peer: outputs.hosts.a, known: live != null}\n")
	stopped := web.attrs()
	stopped["public_ip"], stopped["public_dns"], stopped["instance_state"] = "", "", "stopped"
	b.write("stopped.tfstate", newState().add("aws_instance.web", stopped).String())

	webNow, jumpNow := b.ec2.restart(web), b.ec2.restart(jump)
	b.ec2.do("Stop", db)
	b.ec2.do("Terminate", old)
	named := func(output string, more ...string) []string {
		return append([]string{"outputs.tfstate", "--live", "--output", output}, more...)
	}
	b.says(1, "aws_instance.old: the state has this machine, but it is gone", named("public", "--list")...)
	b.hosts(map[string]string{"a": webNow.Public, "nas": "192.0.2.9"}, named("public", "--ignore", "aws_instance.old")...)
	b.says(0, `Not vouched for[^\n]*\(1\):\n  nas\n`, named("public", "check", "--ignore", "aws_instance.old")...)
	inv := b.hosts(map[string]string{"a": web.Private, "b": db.Private}, named("private")...)
	b.equal("stopped", []string{"b"}, inv.groups["tf_stopped"])
	b.hosts(map[string]string{"a": webNow.Name}, named("names")...)
	b.says(1, "is stale", "outputs.tfstate", "--output", "lagging", "--list")
	inv = b.hosts(map[string]string{"a": webNow.Public}, named("lagging")...)
	b.equal("the port", "2222", fmt.Sprint(inv.vars["a"]["ansible_port"]))
	b.says(1, `the host "old" may be this machine, which is gone`, named("guessed", "--list")...)
	b.hosts(map[string]string{"a": webNow.Public}, "declared.tfstate", "--live")
	b.equal("stopped", []string(nil), b.hosts(map[string]string{"web": webNow.Public}, "stopped.tfstate", "--live").groups["tf_stopped"])

	inv = b.hosts(map[string]string{"a": webNow.Public}, "composed.yml", "--live")
	b.equal("composed", []any{webNow.Public, true}, []any{inv.vars["a"]["peer"], inv.vars["a"]["known"]})
	b.equal("without --live", false, b.hosts(map[string]string{"a": web.Public}, "composed.yml").vars["a"]["known"])

	files := []string{"rendered.tfstate", "--live", "--from", "files"}
	b.hosts(map[string]string{web.Public: webNow.Public, "b": db.Private}, files...)
	b.says(0, "ProxyJump=me@"+jumpNow.Public+`"`, append(files, "--list")...)
	b.ec2.do("Stop", jump)
	refreshed := jump.attrs()
	refreshed["public_ip"], refreshed["public_dns"], refreshed["instance_state"] = "", "", "stopped"
	b.write("refreshed.tfstate", newState().add("aws_instance.jump", refreshed).output("ips", attrs{"jump": jump.Public}).String())
	b.says(1, `the host "jump" has a public address that may be a stranger's`, "refreshed.tfstate", "--list", "--live", "--output", "ips")
	b.says(1, "aws_instance.jump: ansible_ssh_common_args holds an address that this machine has lost", append(files, "--list")...)
}

func liveMembers(b *liveBox) {
	before := b.ec2.createGroup("members", 2)
	b.write("terraform.tfstate", newState().add("aws_autoscaling_group.workers", groupAttrs("members", 2)).
		add("data.aws_instances.pool", listingAttrs("members", before)).
		output("pool_ips", attrs{before[0].ID: before[0].Private, before[1].ID: before[1].Private}).String())
	b.says(1, `scaling group[^\n]*\n +To ask AWS for them on each run: --live \(in the config, live: true\)`, "--list", "--from", "machines")
	b.write(".tf-inventory.yml", "from: [members]\nhost_keys: per-machine\naddress: [public]\n")
	b.run("tf-inventory", "snapshot")
	listed := b.list()

	kept := b.ec2.restart(before[0])
	b.ec2.do("Terminate", before[1]) // the group makes another
	members := b.ec2.scale("members", 3)
	inv := b.hosts(withMembers(map[string]string{}, members), "--live")
	b.equal("both groups", [][]string{idsOf(members), idsOf(members)}, [][]string{inv.groups["workers"], inv.groups["pool"]})
	b.equal("pending", slices.DeleteFunc(idsOf(members), func(id string) bool { return id == kept.ID }), inv.groups["tf_new"])
	alias := func(inv liveInventory) string {
		return regexp.MustCompile(`HostKeyAlias=\S+`).FindString(fmt.Sprint(inv.vars[kept.ID]))
	}
	if alias(listed) == "" || alias(listed) != alias(inv) {
		b.Errorf("the host key was under %q, and is under %q", alias(listed), alias(inv))
	}
	b.hosts(withMembers(map[string]string{}, members), "--live", "--from", "machines")
	b.says(0, "--region[ =]us-east-1.*--target[ =]"+members[2].ID, "--list", "--live", "--tunnel", "workers=ssm")
	b.says(1, "aws_autoscaling_group.workers: the hosts include members of this scaling group, but lack i-",
		"--list", "--live", "--output", "pool_ips", "--address", "private")

	b.ec2.scale("members", 0)
	b.says(1, "no host is left.*data.aws_instances.pool", "--list", "--live")
	b.hosts(map[string]string{}, "--live", "--allow-empty")

	// While the group is empty, an output does not stand in for it.
	b.write("idle.tfstate", newState().add("aws_autoscaling_group.workers", groupAttrs("members", 2)).output("ips", attrs{"a": "192.0.2.1"}).String())
	b.write("idle.yml", "sources: [idle.tfstate]\nlive: true\n")
	b.says(1, "there are no members in aws_autoscaling_group.workers", "idle.yml", "--list")
	b.hosts(map[string]string{"a": "192.0.2.1"}, "idle.yml", "--from", "machines,outputs", "--ignore", "aws_autoscaling_group.workers")
}

// liveKinds has each type of group, and one that was deleted behind Terraform's back.
func liveKinds(b *liveBox) {
	marked := func(tag, group string) []ec2Instance {
		return b.ec2.launch(1, "TagSpecification.1.ResourceType=instance", "TagSpecification.1.Tag.1.Key="+tag, "TagSpecification.1.Tag.1.Value="+group)
	}
	fleet, spot := marked("aws:ec2:fleet-id", "fleet-1"), marked("aws:ec2spot:fleet-request-id", "sfr-1")
	cc, nodes, doomed := b.ec2.createGroup("cc", 1), b.ec2.createGroup("eks-pool-1", 1), b.ec2.createGroup("doomed", 1)
	arn := func(service, rest string) string {
		return "arn:aws:" + service + ":" + awsRegion + ":" + motoAccount + ":" + rest
	}
	b.write("terraform.tfstate", newState().
		add("aws_ec2_fleet.fleet", attrs{"id": "fleet-1", "arn": arn("ec2", "fleet/fleet-1")}).
		add("aws_spot_fleet_request.spot", attrs{"id": "sfr-1", "iam_fleet_role": "arn:aws:iam::" + motoAccount + ":role/fleet", "region": awsRegion}).
		add("awscc_autoscaling_auto_scaling_group.cc", attrs{"id": "cc", "auto_scaling_group_arn": groupAttrs("cc", 1)["arn"], "desired_capacity": "1"}).
		add("aws_eks_node_group.nodes", attrs{
			"id": "main:pool", "arn": arn("eks", "nodegroup/main/pool/1"),
			"resources": []attrs{{"autoscaling_groups": []attrs{{"name": "eks-pool-1"}}}},
		}).
		add("aws_autoscaling_group.idle", groupAttrs("idle", 0)).add("aws_autoscaling_group.doomed", groupAttrs("doomed", 1)).String())

	b.hosts(withMembers(map[string]string{}, slices.Concat(fleet, spot, cc, doomed)), "--live")
	inv := b.list("--live", "--from", "members")
	for group, members := range map[string][]ec2Instance{"fleet": fleet, "spot": spot, "cc": cc, "nodes": nodes} {
		b.equal(group, idsOf(members), inv.groups[group])
	}

	b.ec2.call("autoscaling", "DeleteAutoScalingGroup", "AutoScalingGroupName=doomed", "ForceDelete=true")
	b.says(1, "aws_autoscaling_group.doomed: the cloud has no member of this scaling group", "--list", "--live")
	b.hosts(withMembers(map[string]string{}, slices.Concat(fleet, spot, cc)), "--live", "--ignore", "aws_autoscaling_group.doomed")
}

// botoInventory gives what the plugin aws_ec2 does, from the same library. The plugin's collection is too large to install for a test.
const botoInventory = `
import json, boto3, botocore

def snake(v):
    if isinstance(v, dict):
        return {botocore.xform_name(name): snake(field) for name, field in v.items()}
    return [snake(item) for item in v] if isinstance(v, list) else v

groups, hosts = {}, {}
ours = [{"Name": "tag:Role", "Values": ["like"]}]
for r in boto3.client("ec2", region_name="us-east-1").describe_instances(Filters=ours)["Reservations"]:
    for i in r["Instances"]:
        v = snake(dict(i, OwnerId=r["OwnerId"], RequesterId=r.get("RequesterId", ""), ReservationId=r["ReservationId"]))
        v["tags"] = {tag["Key"]: tag["Value"] for tag in i["Tags"]}
        v["placement"]["region"] = "us-east-1"
        hosts[i["PrivateDnsName"]] = {"aws_" + name: field for name, field in v.items()}
        groups.setdefault("size_" + i["InstanceType"].replace(".", "_"), []).append(i["PrivateDnsName"])
print(json.dumps(dict(groups, _meta={"hostvars": hosts}), default=lambda time: time.isoformat()))
`

func liveLike(b *liveBox) {
	need(b.T, "ansible")
	tags := []string{"TagSpecification.1.ResourceType=instance", "TagSpecification.1.Tag.1.Key=Role", "TagSpecification.1.Tag.1.Value=like"}
	web := b.ec2.launch(1, tags...)[0]
	b.ec2.createGroup("like", 0)
	b.ec2.call("autoscaling", "CreateOrUpdateTags", "Tags.member.1.ResourceId=like", "Tags.member.1.ResourceType=auto-scaling-group",
		"Tags.member.1.Key=Role", "Tags.member.1.Value=like", "Tags.member.1.PropagateAtLaunch=true")
	b.ec2.scale("like", 1)
	b.write("terraform.tfstate", newState().add("aws_instance.web", web.attrs()).add("aws_autoscaling_group.workers", groupAttrs("like", 1)).String())
	must(b.T, writeProgram(filepath.Join(b.dir, "ec2.py"), "#!"+filepath.Join(storageDir(), "python")+botoInventory))

	b.says(0, "It has every host, group and variable", "init", "--live", "--like", "ec2.py")
	config, err := os.ReadFile(filepath.Join(b.dir, ".tf-inventory.yml"))
	must(b.T, err)
	if strings.Count(string(config), "\n") > 20 || !strings.Contains(string(config), `live_vars: "aws_{field}"`) {
		b.Errorf("want a short config with live_vars, got:\n%s", config)
	}

	b.ec2.scale("like", 3)
	b.ec2.do("Stop", web)
	b.ec2.call("ec2", "ModifyInstanceAttribute", "InstanceId="+web.ID, "InstanceType.Value=m5.large")
	b.ec2.do("Start", web)
	b.says(0, "OK: 4 hosts", "check", "--same-as", "ec2.py")
	b.says(3, "these variables are missing: .*aws_hypervisor", "check", "--same-as", "ec2.py", "--live-vars", "{field}")
}

// liveWait sends each host to a server of its own, by what only the cloud knows.
func liveWait(b *liveBox) {
	serve := func(greeting string) int {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(b.T, err)
		b.Cleanup(func() { _ = listener.Close() })
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				fmt.Fprint(conn, greeting)
				_ = conn.Close()
			}
		}()
		return listener.Addr().(*net.TCPAddr).Port
	}
	web := b.ec2.launch(1)[0]
	b.ec2.createGroup("wait", 0)
	b.write("terraform.tfstate", newState().add("aws_instance.web", web.attrs()).add("aws_autoscaling_group.workers", groupAttrs("wait", 0)).String())
	b.write(".tf-inventory.yml", fmt.Sprintf("live: true\ncompose:\n  ansible_host: '\"127.0.0.1\"'\n  ansible_port: 'can(live.ec2_tags.Role) ? %d : %d'\n",
		serve(""), serve("SSH-2.0-test\r\n")))
	b.says(0, "Up: 1 host", "wait")
	member := b.ec2.scale("wait", 1)[0]
	b.says(3, "1 of 2 hosts did not come up .*starting with "+member.ID, "wait", "--deadline", "2s")
	b.ec2.do("Terminate", web)
	b.says(1, "aws_instance.web: the state has this machine, but it is gone", "wait")
}

// liveGuard judges a plan of the real provider, for a group that moto runs.
func liveGuard(b *liveBox) {
	text, err := os.ReadFile(filepath.Join(repository, "testdata/plans/aws-refresh.json"))
	must(b.T, err)
	plan := regexp.MustCompile(`i-[0-9a-f]{17}`).ReplaceAllString(string(text), b.ec2.launch(1)[0].ID)
	name := regexp.MustCompile(`autoScalingGroupName/([^"]+)`).FindStringSubmatch(plan)[1]
	ids := idsOf(b.ec2.createGroup(name, 3))
	b.write("plan.json", plan)
	b.says(3, "^"+strings.Join(ids, "[,\n]")+"\n", "guard", "plan.json", "--live", "--format", "limit")
	b.says(0, ids[2], "guard", "plan.json", "--live", "--allow", strings.Join(ids, ","))
	b.write("some.yml", fmt.Sprintf("filter: name != %q\n", ids[0]))
	b.says(3, ids[0]+`", which the filter leaves out`, "some.yml", "guard", "plan.json", "--live", "--allow", "all")
}

func liveInit(b *liveBox) {
	web, front := b.ec2.launch(1)[0], b.ec2.front(1000)
	b.env = append(b.env, "AWS_ENDPOINT_URL_EC2="+front.url)
	b.ec2.createGroup("init", 2)
	b.write("terraform.tfstate", newState().add("aws_instance.web", web.attrs()).add("aws_autoscaling_group.workers", groupAttrs("init", 2)).String())
	config := func(name string) string {
		text, err := os.ReadFile(filepath.Join(b.dir, name))
		must(b.T, err)
		return string(text)
	}
	b.says(0, "gives 1 host", "init", "--config", "offered.yml")
	b.equal("offered", true, strings.Contains(config("offered.yml"), "# live: true"))
	b.equal("requests", 0, len(front.next()))
	b.says(0, "gives 3 hosts", "init", "--config", "taken.yml", "--live")
	b.equal("taken", true, strings.Contains(config("taken.yml"), "\n    live: true\n"))
	b.equal("requests", 2, len(front.next()))
	b.says(1, "a config is no place for it", "init", "--config", "secret.yml", "--live", "--live-config", "access_key=a", "--live-config", "secret_key=b")
}

func liveMany(b *liveBox) {
	front := b.ec2.front(5)
	instances := slices.Concat(b.ec2.launch(195), b.ec2.in(b.T, "eu-west-1").launch(2))
	for range 8 { // moto's pages are of reservations
		instances = append(instances, b.ec2.launch(1)...)
	}
	var recorded []attrs
	want := map[string]string{}
	for n, i := range instances {
		want[fmt.Sprint("node_", n)] = i.Private
		i.Private, i.Public, i.Name = fmt.Sprint("10.255.0.", n+2), "", ""
		recorded = append(recorded, i.attrs())
	}
	b.write("terraform.tfstate", newState().add("aws_instance.node", recorded...).String())
	args := []string{"--live", "--address", "private", "--live-config", fmt.Sprintf("endpoints={ec2=%q}", front.url)}
	b.hosts(want, args...)
	requests := front.next()
	b.equal("a later page", true, slices.ContainsFunc(requests, func(form url.Values) bool { return form.Has("NextToken") }))

	// One region's failure leaves no shorter list.
	front.next(ec2Refusal(http.StatusUnauthorized, "AuthFailure"))
	b.says(1, `EC2 in (eu-west|us-east)-1: cannot list the instances.*AuthFailure`, append(args, "--list")...)
}

func liveFailures(b *liveBox) {
	web, front := b.ec2.launch(1)[0], b.ec2.front(1000)
	b.env = append(b.env, "AWS_ENDPOINT_URL_EC2="+front.url)
	b.write("terraform.tfstate", newState().add("aws_instance.web", web.attrs()).String())
	whole := b.ec2.call("ec2", "DescribeInstances", "InstanceId.1="+web.ID)
	page := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	throttle := ec2Refusal(http.StatusServiceUnavailable, "RequestLimitExceeded")
	once := []string{"--list", "--live", "--live-config", "max_retries=1"}

	front.next(throttle, throttle)
	b.hosts(map[string]string{"web": web.Public}, once[1:]...)
	front.next(page(whole[:len(whole)/2]), ec2Refusal(http.StatusInternalServerError, "InternalError"))
	b.hosts(map[string]string{"web": web.Public}, "--live")
	front.next(slices.Repeat([]http.HandlerFunc{throttle}, 100)...)
	b.says(1, "limits the rate of requests|timed out", "--list", "--live", "--timeout", "2s")

	const end = "</DescribeInstancesResponse>"
	withToken := page(strings.Replace(whole, end, "<nextToken>more</nextToken>"+end, 1))
	for _, bad := range []string{
		"", "<html>Sign in</html>", "<DescribeInstancesResponse>" + end, strings.TrimSuffix(whole, end),
		strings.ReplaceAll(whole, "running", "odd"), strings.ReplaceAll(whole, "ownerId", "other"), strings.ReplaceAll(whole, web.ID, "{{ x }}"),
	} {
		front.next(withToken, page(bad))
		b.says(1, "is not what its service sends", once...)
	}
	front.next(withToken, withToken)
	b.says(1, "is not what its service sends", once...)

	front.next(page(strings.Replace(whole, "<instanceType>", "<platform>windows</platform><instanceType>", 1)))
	b.equal("windows", []string{"web"}, b.list("--live").groups["tf_windows"])

	absent := web
	absent.ID = "i-00000000000000000"
	b.write("absent.tfstate", newState().add("aws_instance.web", web.attrs()).add("aws_instance.db", absent.attrs()).String())
	b.says(1, "aws_instance.db: the state has this machine, but it is gone: EC2 in us-east-1 of account "+motoAccount+" has no i-0", "absent.tfstate", "--list", "--live")

	// In another account nothing is found, or else a group of the same name.
	b.ec2.createGroup("namesake", 1)
	for _, st := range []*tfState{
		newState().add("aws_instance.db", absent.attrs()),
		newState().add("aws_autoscaling_group.workers", groupAttrs("namesake", 1)),
	} {
		b.write("other.tfstate", strings.ReplaceAll(st.String(), motoAccount, "999999999999"))
		b.says(1, `account "999999999999".*credentials are of account "`+motoAccount, "other.tfstate", "--list", "--live", "--strict=false", "--allow-empty")
	}
	b.write("nowhere.tfstate", strings.ReplaceAll(newState().add("aws_instance.db", absent.attrs()).String(), motoAccount, ""))
	b.says(1, "the state does not say where they are", "nowhere.tfstate", "--list", "--live", "--strict=false", "--allow-empty")
}

func liveSettings(b *liveBox) {
	web := b.ec2.launch(1, "TagSpecification.1.ResourceType=instance", "TagSpecification.1.Tag.1.Key=api_key", "TagSpecification.1.Tag.1.Value=hunter2")[0]
	b.write("aws.tfstate", newState().add("aws_instance.web", web.attrs()).String())
	b.write("other.tfstate", newState().add("hcloud_server.box", attrs{"id": "1", "name": "box", "ipv4_address": "192.0.2.1"}).String())
	b.write("outputs.json", `{"hosts": {"value": {"a": "192.0.2.1"}, "type": "dynamic", "sensitive": false}}`)
	b.write("region.tfstate", strings.ReplaceAll(newState().add("aws_instance.web", web.attrs()).String(), ":us-east-1:", ":example.com/:"))
	b.write("both.yml", "sources: [aws.tfstate, other.tfstate]\nlive: true\nlive_config: {endpoints: {ec2: '"+b.ec2.url+"'}}\n")
	b.says(1, "nothing to ask about", "other.tfstate", "--list", "--live")
	b.says(1, "holds only outputs", "outputs.json", "--list", "--live")
	b.says(1, "is not the name of an AWS region", "region.tfstate", "--list", "--live")
	b.says(1, `--live-config has no argument "profil".*profile`, "aws.tfstate", "--list", "--live", "--live-config", "profil=x")
	b.says(1, "item 1 of --live-config is not KEY=VALUE", "aws.tfstate", "--list", "--live", "--live-config", "hunter2")
	b.says(2, `is not a variable's name with \{field\} in it`, "aws.tfstate", "--list", "--live", "--live-vars", "aws_")
	b.says(1, "ec2_tags of web is sensitive", "aws.tfstate", "export", "yaml", "--live", "--live-vars", "{field}")
	b.says(0, `"unvouched": \[\s*"box"\s*\]`, "both.yml", "check", "--format", "json")
}

// liveRights has moto check signatures and policies.
func liveRights(b *liveBox) {
	web := b.ec2.launch(1)[0]
	b.write("terraform.tfstate", newState().add("aws_instance.web", web.attrs()).String())
	user := func(name, action string) []string {
		b.ec2.call("iam", "CreateUser", "UserName="+name)
		b.ec2.call("iam", "PutUserPolicy", "UserName="+name, "PolicyName=only",
			`PolicyDocument={"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "`+action+`", "Resource": "*"}]}`)
		keys := b.ec2.call("iam", "CreateAccessKey", "UserName="+name)
		return []string{
			"--live", "--live-config", "access_key=" + textsIn(keys, "AccessKeyId")[0], "--live-config", "secret_key=" + textsIn(keys, "SecretAccessKey")[0],
		}
	}
	reader, stranger := user("reader", "ec2:DescribeInstances"), user("stranger", "s3:GetObject")
	_, err := b.ec2.send("moto", http.MethodPost, "/moto-api/reset-auth", "0", http.Header{"Content-Type": {"text/plain"}})
	must(b.T, err)

	b.hosts(map[string]string{"web": web.Public}, reader...)
	b.says(1, "there is no permission.*Grant ec2:DescribeInstances", append(stranger, "--list")...)
	b.says(1, "the credentials are wrong", append(reader, "--live-config", "secret_key=wrong", "--list")...)
}
