# Written by tf-inventory as host_vars/db1.yml. Edits will be lost.
---
ansible_host: "2001:db8::3"
