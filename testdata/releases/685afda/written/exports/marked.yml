# Written by tf-inventory. Edits will be lost.
---
all:
  hosts:
    db1:
      ansible_host: 203.0.113.13
      tf_address: "aws_instance.node[\"db1\"]"
      tf_id: i-13
      tf_machine: "m1.eyJ3b3Jrc3BhY2UiOiJkZWZhdWx0IiwibGluZWFnZSI6ImFwcC10ZXJyYWZvcm0udGZzdGF0ZSIsInNvdXJjZSI6Ii4uL2FwcCI\
        sIm5hbWUiOiJkYjEiLCJhZGRyZXNzIjoiMjAzLjAuMTEzLjEzIiwiaWRzIjpbImktMTMiXSwiZmlsZSI6Im1hcmtlZC5qc29uIn0"
      tf_private_ip: 10.0.1.3
      tf_public_ip: 203.0.113.13
      tf_tags:
        Env: prod
        Name: db1
        Role: db
      tf_type: aws_instance
      tf_zone: eu-west-1a
    web1:
      ansible_host: 203.0.113.11
      tf_address: "aws_instance.node[\"web1\"]"
      tf_id: i-11
      tf_machine: "m1.eyJ3b3Jrc3BhY2UiOiJkZWZhdWx0IiwibGluZWFnZSI6ImFwcC10ZXJyYWZvcm0udGZzdGF0ZSIsInNvdXJjZSI6Ii4uL2FwcCI\
        sIm5hbWUiOiJ3ZWIxIiwiYWRkcmVzcyI6IjIwMy4wLjExMy4xMSIsImlkcyI6WyJpLTExIl0sImZpbGUiOiJtYXJrZWQuanNvbiJ9"
      tf_private_ip: 10.0.1.1
      tf_public_ip: 203.0.113.11
      tf_tags:
        Env: prod
        Name: web1
        Role: web
      tf_type: aws_instance
      tf_zone: eu-west-1a
    web2:
      ansible_host: 203.0.113.12
      tf_address: "aws_instance.node[\"web2\"]"
      tf_id: i-12
      tf_machine: "m1.eyJ3b3Jrc3BhY2UiOiJkZWZhdWx0IiwibGluZWFnZSI6ImFwcC10ZXJyYWZvcm0udGZzdGF0ZSIsInNvdXJjZSI6Ii4uL2FwcCI\
        sIm5hbWUiOiJ3ZWIyIiwiYWRkcmVzcyI6IjIwMy4wLjExMy4xMiIsImlkcyI6WyJpLTEyIl0sImZpbGUiOiJtYXJrZWQuanNvbiJ9"
      tf_private_ip: 10.0.1.2
      tf_public_ip: 203.0.113.12
      tf_tags:
        Env: prod
        Name: web2
        Role: web
      tf_type: aws_instance
      tf_zone: eu-west-1a
  children:
    node:
      hosts:
        db1: {}
        web1: {}
        web2: {}
    tag_Env_prod:
      hosts:
        db1: {}
        web1: {}
        web2: {}
    tag_Role_db:
      hosts:
        db1: {}
    tag_Role_web:
      hosts:
        web1: {}
        web2: {}
    tf_pending:
      children:
        tf_new:
          hosts:
            web1: {}
            web2: {}
        tf_recreated:
          hosts: {}
    type_aws_instance:
      hosts:
        db1: {}
        web1: {}
        web2: {}
