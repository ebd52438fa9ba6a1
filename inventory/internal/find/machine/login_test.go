package machine

import "testing"

func TestLoginUser(t *testing.T) {
	const google = "google_compute_instance"
	for _, test := range []struct{ resourceType, attributes, want string }{
		{"proxmox_vm_qemu", `{"ciuser": "debian", "ssh_user": "root"}`, "debian"},
		{"proxmox_vm_qemu", `{"ciuser": "", "ssh_user": "root"}`, "root"},
		{"proxmox_virtual_environment_vm", `{"initialization": [{"user_account": [{"username": "ops"}]}]}`, "ops"},
		{"azurerm_linux_virtual_machine", `{"admin_username": "azureuser"}`, "azureuser"},
		{"azurerm_windows_virtual_machine", `{"admin_username": "Win.Admin"}`, "Win.Admin"},
		{"azurerm_virtual_machine", `{"os_profile": [{"admin_username": "ops"}]}`, "ops"},
		{"aws_lightsail_instance", `{"username": "ec2-user"}`, "ec2-user"},
		{"civo_instance", `{"initial_user": "civo"}`, "civo"},
		{"harvester_virtualmachine", `{"tags": {"ssh-user": "rancher"}}`, "rancher"},
		{"scaleway_baremetal_server", `{"user": "ubuntu"}`, "ubuntu"},
		{"yandex_compute_instance", `{"metadata": {"ssh-keys": "ubuntu:ssh-ed25519 AAAA"}}`, "ubuntu"},
		{
			"yandex_compute_instance_group",
			`{"instances": [{"name": "a"}], "instance_template": [{"metadata": {"ssh-keys": "ubuntu:ssh-ed25519 AAAA"}}]}`, "ubuntu",
		},
		{google, `{"metadata": {"ssh-keys": "\n ann:ssh-ed25519 AAAA\nbob:ssh-rsa BBBB"}}`, "ann"},
		{google, `{"metadata": {"ssh-keys": "ann:ssh-ed25519 AAAA", "enable-oslogin": "TRUE"}}`, ""},
		{google, `{"metadata": {"ssh-keys": "ssh-ed25519 AAAA made:2020"}}`, ""},
		{google, `{"metadata": {"ssh-keys": "AAAA"}}`, ""},

		{"aws_instance", `{"key_name": "ubuntu"}`, ""},
		{"proxmox_vm_qemu", `{"ciuser": "debian"}` + sensitive("ciuser"), ""},
		{"proxmox_vm_qemu", `{"ciuser": "-oProxyCommand=x"}`, ""},
		{"proxmox_vm_qemu", `{"ciuser": "{{ user }}"}`, ""},
	} {
		if got := (stack{test.resourceType + ".a": test.attributes}).only(t).LoginUser; got != test.want {
			t.Errorf("%s %s: got %q, want %q", test.resourceType, test.attributes, got, test.want)
		}
	}
}
