package inventorytext

import "testing"

func TestIsInventory(t *testing.T) {
	inventories := [][2]string{
		{"out", "a ansible_host=10.0.0.1\n"},
		{"out.cfg", "[web]\n10.0.0.1\n"},
		{"out", "[web]\nw1.example.com\n"},
		{"out", "[web]\nw1 role=front\n"},
		{"out", "  [web]\r\n  w1\r\n  [site:children]\r\n  web\r\n"},
		{"out", "[web]\n\n[web:vars]\nansible_user=ops\n"},
		{"../ansible/hosts", "10.0.0.1\n10.0.0.2\n"},
		{`inventories\prod\main`, "[web]\nw1\n"},
		{"out.yml", "---\nall:\n  hosts:\n    a:\n"},
		{"out.yml", "web:\n  hosts:\n    a: {ansible_host: 10.0.0.1}\n"},
		{"out.yml", "\"all\":\n  \"children\":\n    \"web\":\n      \"hosts\": {}\n"},
		{"inventory.yml", "web:\n  hosts:\n    a:\n"},
		{"out.json", `{"web": {"hosts": ["a"]}, "_meta": {"hostvars": {}}}`},
		// With a mistake.
		{"inventory/db.ini", "[db\n10.0.0.2\n"},
		{"inventory/db.ini", "[db]\n10.0.0.2 ansible_user\n"},
		{"inventory/db.yaml", "db:\n  hosts:\n    - 10.0.0.2\n"},
		{"db.json", `{"all": {"hosts": {"a": {"ansible_host": "10.0.0.2"},}}`},
		{"inventory/db.yml", "db:\n\thosts:\n\t\tdb1:\n"},
		{"db.yml", "db:\n\thosts:\n\t\tdb1:\n\t\t\tansible_host: 10.0.0.1\n"},
		{"inventory/db.yml", "db:\n  host:\n    db1:\n      ansible_host: 10.0.0.1\n"},
		{"inventory/db.yml", "db hosts\n  db1:\n    ansible_host: 10.0.0.1\n"},
		{"inventory/db.ini", "[db]\na\nb 10.0.0.2\n"},
		{"db.ini", "[db]\na ansible_host = 10.0.0.2\n"},
		{"out", "[web]\na ansible_host=10.0.0.1\nb 10.0.0.2\n"},
		{"out", "[web]\na ansible_host=10.0.0.1 k='\n"},
		{"out", "a ansible_host= 10.0.0.1\nb ansible_host=10.0.0.2\n"},
		{"hosts.ini", "[web servers]\na ansible_host=10.0.0.1\n"},
		{"hosts.ini", "[web]\n ansible_host=10.0.0.1\n"},
		{"hosts.ini", "[web]\na\nb 10.0.0.2\n"},
		{"out.yml", "all:\n  hosts:\n    a:\n   b:\n"},
		{"out.yml", "all:\n  hosts:\n    a:\n    a:\n"},
		{"out.yml", "web:\n  hosts:\n    a:\n      ansible_host: 10.0.0.1\n   b:\n"},
	}
	others := [][2]string{
		{"user-data", "#cloud-config\nall:\n  hosts: {a: }\n"},
		{"user-data", "package_update: true\nmanage_etc_hosts: true\nwrite_files:\n- content: |\n    [web]\n    a ansible_host=10.0.0.1\n"},
		{"inventory/kubeconfig", "apiVersion: v1\nclusters:\n- cluster: {server: 'https://hosts.example.com'}\n"},
		{"inventory/ssh_config", "Host web\n  HostName 10.0.0.1\n  UserKnownHostsFile known_hosts\n"},
		{"inventory/ssh_config", "Host *\n  StrictHostKeyChecking=no\n"},
		{"hosts", "127.0.0.1 localhost\n10.0.0.1 web\n"},
		{"known_hosts", "10.0.0.1 ssh-ed25519 AAAA=\n"},
		{"run", "#!/bin/sh\ncat <<EOF\n[web]\na ansible_host=10.0.0.1\nEOF\n"},
		{"run", "set -e\ncat <<EOF\n[web]\na ansible_host=10.0.0.1\nEOF\n"},
		{"run", "ansible-playbook -i hosts -e ansible_user=ops site.yml\n"},
		{"inventory.env", "export ansible_user=ops\n"},
		{"inventory/ansible.cfg", "[defaults]\ninventory = hosts\nansible_managed=no edits\n"},
		{"inventory/other.cfg", "[defaults]\ninventory = hosts\nansible_managed = no edits\n"},
		{"inventory/group_vars/all.yml", "monitor:\n  hosts:\n    a: {ansible_host: 10.0.0.1}\n"},
		{"vars.yml", "ansible_user: ops\nmonitor:\n  hosts: {a: }\n"},
		{"inventory/vars.yml", "ansible_user: ops\nmonitor:\n  hosts: [a, b]\n  port: 9100\n"},
		{"values.yml", "ingress:\n  hosts: [a.example.com]\n"},
		{"inventory/site.yml", "---\n- hosts: all\n  vars: {ansible_user: ops}\n"},
		{"inventory/site.yml", "- hosts: all\n  tasks: []\n"},
		{"inventory.aws_ec2.yml", "plugin: amazon.aws.aws_ec2\nhostnames: [tag:Name]\ncompose: {ansible_host: hosts}\n"},
		{"my.cnf", "[mysqld]\nskip-networking\n"},
		{"wg0.conf", "[Interface]\nAddress = 10.0.0.1/24\n"},
		{"inventory/id_rsa", "-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n"},
		{"inventory/password", "hunter2\n"},
		{"inventory/credentials/token", "abc.def\n"},
		{"ips.txt", "10.0.0.1\n10.0.0.2\n"},
		{"inventory", ""},
	}
	for want, files := range map[bool][][2]string{true: inventories, false: others} {
		for _, file := range files {
			if IsInventory(file[0], file[1]) != want {
				t.Errorf("%s %q: want %v", file[0], file[1], want)
			}
		}
	}
}
