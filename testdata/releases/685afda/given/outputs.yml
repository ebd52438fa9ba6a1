sources: outputs.json
outputs: web_ips
snapshot: snapshots/untied.json
