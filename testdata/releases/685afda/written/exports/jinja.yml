# Written by tf-inventory. Edits will be lost.
---
all:
  vars:
    greeting: "{{ inventory_hostname }}"
    port: 80
  hosts:
    j:
      ansible_host: 192.0.2.5
      motd: !unsafe "{{ x }}"
  children:
    jinja_hosts:
      hosts:
        j: {}
