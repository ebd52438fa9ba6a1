# Written by tf-inventory as host_vars/web2.yml. Edits will be lost.
---
ansible_host: 192.0.2.2
ansible_ssh_common_args: "-o ProxyJump=ops@192.0.2.9"
ansible_ssh_private_key_file: "/keys/my key"
