sources: app
snapshot: snapshots/marked.json
