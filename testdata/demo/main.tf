# A stack of three stand-in machines. Its applied state lies beside it.
resource "terraform_data" "node" {
  for_each = {
    target-node1 = "172.18.0.2"
    target-node2 = "172.18.0.3"
    target-node3 = "172.18.0.4"
  }
  input = { name = each.key, ip = each.value }
}

output "target_nodes_ips" {
  value = { for name, node in terraform_data.node : name => node.output.ip }
}
