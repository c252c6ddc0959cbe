#!/usr/bin/env bash
# Deploys examples/hello to a local Host with the real cdktf CLI, and prints what its URL answers.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD

# Otherwise cdktf and Terraform report to HashiCorp's checkpoint service, and cdktf looks for a newer release.
export CHECKPOINT_DISABLE=1 DISABLE_VERSION_CHECK=1

PATH=$PATH:$root/.tools/demo/bin
if ! engine=$(command -v terraform || command -v tofu); then
  if ! command -v micromamba >/dev/null; then
    echo "Install OpenTofu (https://opentofu.org/docs/intro/install/) or Terraform, then run this again." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$root/.tools/demo" --override-channels --channel conda-forge opentofu
  engine=tofu
fi
scripts/build.sh

# The demo has a Host and state of its own, so it runs on a copy of the example, beside the original.
work=$(mktemp -d "$root/examples/.demo-XXXXXX")
cp -R examples/hello/{cdktf.json,main.ts,worker} "$work"
cd "$work"
node "$root/bin/takoform" host --port 0 --data host >settings 2>host.log &
host=$!
trap 'kill $host 2>/dev/null && wait $host; rm -rf "$work"' EXIT
until grep -q TAKOFORM_TOKEN settings; do
  kill -0 $host 2>/dev/null || { cat host.log >&2; exit 1; }
  sleep 0.1
done
set -a
# shellcheck disable=SC1091
. ./settings
set +a

TERRAFORM_BINARY_NAME=$engine npx cdktf deploy --auto-approve --outputs-file outputs.json
url=$(node --print 'require("./outputs.json").hello.url')
echo "GET $url"
curl --silent --show-error --fail --noproxy '' --proxy "$TAKOFORM_ENDPOINT" --cacert "$(find host -name ca.pem)" "$url"
