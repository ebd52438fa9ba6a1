# Written by tf-inventory as host_vars/web1.yml. Edits will be lost.
# It holds secrets. Keep it private.
---
ansible_host: 192.0.2.1
ansible_port: 2222
ansible_user: ops
long_path: "/pppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppp\
  pppppppppppppppppppppppppppppppp"
long_text: "long words  long words  long words  long words  long words  long words  long words  long words  long words  l\
  ong words  long words  long words  long words  long words  long words  long words  long words  long words  long words  \
  long words  long words  long words  long words  long words  long words  long words  long words  long words  long words \
  \ long words  "
long_token: "QUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJD\
  QUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJ\
  DQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJD"
nested:
  "a: b": false
  empty: {}
  ? "kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk\
    kkkkkkkkkkkkkk"
  : 1
  list:
    - k: true
      "n": null
    - - 1
      - []
numbers:
  - 0
  - -7
  - 2.5
  - 1.5e-07
  - 123456789012345678901234567890
words:
  - "no"
  - "y"
  - "Null"
  - "~"
  - "0755"
  - "12:30"
  - "1e3"
  - "2026-01-01"
  - "a #b"
  - "a: b"
  - ""
  - " padded "
  - "it's"
  - "\"q\""
  - "back\\slash"
  - "line\nbreak\n"
  - "tab\t"
  - "日本語"
  - "😀"
  - "$HOME"
