sources: outputs.json
outputs: jinja_hosts
vars: {greeting: "{{ inventory_hostname }}", port: 80}
