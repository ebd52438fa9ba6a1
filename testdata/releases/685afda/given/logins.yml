sources:
  - path: app
    name: app
    lineage: app-terraform.tfstate
    jump: web1
    children: {tiers: [db]}
  - {path: "{edge,lab}", prefix: "{folder}-", exclude: [lab], outputs: [proxy_ips], jump: none}
user: ops
address: [private]
host_keys: per-machine
strict: true
ignore: [output.cache_ips]
groups: {db: 'try(tags.Role, "") == "db"'}
children: {site: [app, tiers]}
