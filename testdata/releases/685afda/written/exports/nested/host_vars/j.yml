# Written by tf-inventory as host_vars/j.yml. Edits will be lost.
---
ansible_host: 192.0.2.5
motd: !unsafe "{{ x }}"
