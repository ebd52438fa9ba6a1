sources: [app, {path: outputs.json, outputs: web_ips, prefix: saved-}]
host_keys: per-machine
