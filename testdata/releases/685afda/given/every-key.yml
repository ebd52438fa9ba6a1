sources:
  - path: app
    name: staging
    prefix: stg-
    workspace: staging
    binary: tofu
    from: [machines]
    vars: {tier: 2}
  - path: edge
    name: "{folder}"
    outputs: [proxy_ips]
  - lab
workspace: default
binary: terraform
outputs: []
from: [machines]
read: auto
user: ops
address: [private, public]
missing_address: skip
allow_empty: true
trust_templates: true
timeout: 90s
cache: "off"
on_error: exit
snapshot: not-taken.json
vars: {greeting: "{{ inventory_hostname }}", enabled: yes, umask: 0755}
group_vars:
  databases: {engine: postgres}
output_vars:
  staging: {nginx: staging.nginx_settings}
filter: try(tags.Env, "prod") != "scratch"
hostnames: [upper(tags.Name), name]
compose:
  wan_address: public_ip
  wan6_address: ipv6
  made_by: resource
groups:
  databases: try(tags.Role, "") == "db"
keyed_groups:
  - {key: zone, prefix: az, separator: __, default_value: unknown, parent_group: zones}
  - {key: 'try(tags, {})', leading_separator: false, trailing_separator: false}
machines:
  - type: acme_server
    name: attrs.label
    public_ip: attrs.wan
    private_ip: attrs.nics[0].ip
    ipv6: attrs.v6
    id: attrs.serial
    zone: attrs.site
    tags: attrs.labels
    stopped: attrs.power == "off"
    windows: attrs.os == "windows"
