# Where Ansible's hosts come from. Paths are relative to this file.
# `tf-inventory explain` shows the result.
sources:
  - path: ../app
    # The hosts are the machines in the state.
address: [private]
user: ops
strict: true                  # a doubt stops Ansible
host_keys: per-machine        # a new machine may have a new host key

# vars:                       # for every host; Jinja works here
#   ansible_python_interpreter: /usr/bin/python3
# groups:                     # expressions are HCL
#   databases: try(tags.Role, "") == "db"
# keyed_groups:
#   - {key: zone, prefix: az, default_value: unknown}
