# Written by tf-inventory as hosts.yml. Edits will be lost.
---
all:
  hosts:
    db1: {}
    web1:
      CamelCase: 1
    web2: {}
  children:
    site:
      children:
        db:
          hosts:
            db1: {}
        web:
          vars:
            ansible_group_priority: 5
          hosts:
            web1: {}
            web2: {}
