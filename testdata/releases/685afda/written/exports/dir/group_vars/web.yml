# Written by tf-inventory as group_vars/web.yml. Edits will be lost.
---
http_port: 8080
