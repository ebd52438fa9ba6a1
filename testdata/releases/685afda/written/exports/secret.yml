# Written by tf-inventory. Edits will be lost.
# It holds secrets. Keep it private.
---
all:
  hosts:
    vault1:
      ansible_host: 192.0.2.6
      pin: "1234"
  children:
    secret_hosts:
      hosts:
        vault1: {}
