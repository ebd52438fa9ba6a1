# Written by tf-inventory as group_vars/all.yml. Edits will be lost.
---
ntp: ntp.example.com
