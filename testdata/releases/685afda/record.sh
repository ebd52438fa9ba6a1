#!/usr/bin/env bash
# Usage: record.sh BINARY
# Runs the released binary in a copy of given/, and keeps what it writes as written/.
set -euo pipefail
binary=$(realpath "$1")
here=$(cd "$(dirname "$0")" && pwd)
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cp -R "$here/given/." "$work"
cd "$work"
mkdir init lists snapshots exports reports

released() { env -i HOME="$work" "$binary" "$@"; }
# A report may exit 3, and names sources by their whole path.
report() { { released "$@" --format json || [ $? = 3 ]; } | sed "s|$work/||g"; }

released init app --user ops --address private --config init/machines.yml
released init edge --config init/outputs.yml
released init app --workspace staging --config init/staging.tfinv
for config in init/* every-key.yml logins.yml aliases.yml; do
  released "$config" --list > "lists/$(basename "${config%.*}").json"
done

for workspace in default staging; do
  released app snapshot --workspace $workspace --snapshot shared/.tf-inventory.snapshot.json
  released shared/blue.tfinv snapshot --workspace $workspace
  released shared/green.tfinv snapshot --workspace $workspace
done
released outputs.yml snapshot
released app snapshot --empty --snapshot snapshots/empty.json
released marked.yml snapshot --empty
released marked.yml snapshot --limit db1
released marked.yml --host web1 > lists/marked-web1.json

released declared.json export yaml --to exports/hosts.yml
released declared.json export ini --to exports/hosts.ini
released declared.json export ssh-config --to exports/ssh_config
released declared.json export dir --to exports/dir
released marked.yml export yaml --to exports/marked.yml
released jinja.yml export yaml --to exports/jinja.yml
mkdir -p exports/nested/group_vars/all
released jinja.yml export dir --to exports/nested
released outputs.json export yaml --output secret_hosts --include-sensitive --to exports/secret.yml

report reports.yml check --min-hosts 9 > reports/check.json
report reports.yml explain > reports/explain.json
report reports.yml explain web1 > reports/explain-host.json
report later.tfstate diff --snapshot shared/.tf-inventory.snapshot.json > reports/diff.json
report app guard plan.json --allow db1 > reports/guard.json

(cd "$here/given" && find . -type f -print0) | xargs -0 rm
find . -type d -empty -delete
rm -rf "$here/written"
cp -R "$work" "$here/written"
