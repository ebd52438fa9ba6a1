# Written by tf-inventory as group_vars/db.yml. Edits will be lost.
---
engine: postgres
