# Written by tf-inventory as hosts.yml. Edits will be lost.
---
all:
  vars:
    port: 80
  hosts:
    j: {}
  children:
    jinja_hosts:
      hosts:
        j: {}
