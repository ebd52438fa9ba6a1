# Written by tf-inventory. Edits will be lost.
# It holds secrets. Keep it private.
---
all:
  vars:
    ntp: ntp.example.com
  hosts:
    db1:
      ansible_host: "2001:db8::3"
    web1:
      CamelCase: 1
      ansible_host: 192.0.2.1
      ansible_port: 2222
      ansible_user: ops
      long_path: "/pppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppp\
        pppppppppppppppppppppppppppppppppppppp"
      long_text: "long words  long words  long words  long words  long words  long words  long words  long words  long wo\
        rds  long words  long words  long words  long words  long words  long words  long words  long words  long words  \
        long words  long words  long words  long words  long words  long words  long words  long words  long words  long \
        words  long words  long words  "
      long_token: "QUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQU\
        JDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJ\
        DQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJD"
      nested:
        "a: b": false
        empty: {}
        ? "kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk\
          kkkkkkkkkkkkkkkkkkkk"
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
    web2:
      ansible_host: 192.0.2.2
      ansible_ssh_common_args: "-o ProxyJump=ops@192.0.2.9"
      ansible_ssh_private_key_file: "/keys/my key"
  children:
    site:
      children:
        db:
          vars:
            engine: postgres
          hosts:
            db1: {}
        web:
          vars:
            ansible_group_priority: 5
            http_port: 8080
          hosts:
            web1: {}
            web2: {}
