# Written by tf-inventory as group_vars/all/tf-inventory.yml. Edits will be lost.
---
greeting: "{{ inventory_hostname }}"
