# Where Ansible's hosts come from. Paths are relative to this file.
# `tf-inventory explain` shows the result.
sources:
  - path: ../edge
    outputs:
      - cache_ips
      - proxy_ips
strict: true                  # a doubt stops Ansible
# host_keys: per-machine      # needs an id in each host's entry

# address: [private, public]
# user: ansible
# vars:                       # for every host; Jinja works here
#   ansible_python_interpreter: /usr/bin/python3
# groups:                     # expressions are HCL
#   databases: try(tags.Role, "") == "db"
# keyed_groups:
#   - {key: zone, prefix: az, default_value: unknown}
