sources: [app, {path: outputs.json, outputs: pending_ips}]
missing_address: skip
groups: {web: 'startswith(name, "web")'}
group_vars: {nobody: {x: 1}}
