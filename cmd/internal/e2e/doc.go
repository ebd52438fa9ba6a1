// Package e2e tests the built binary as users run it, with the real Terraform,
// OpenTofu, Terragrunt, Ansible, sshd and PostgreSQL.
//
// Tools are looked for in .tools and then on PATH. A test that lacks one is
// skipped, or fails if REQUIRE_TOOLS is set. Every server is started by the test, on loopback.
package e2e
