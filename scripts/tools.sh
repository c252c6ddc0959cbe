#!/usr/bin/env bash
# Installs the programs that the tests start into .tools/test, from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

packages="terraform=1.15.5 opentofu=1.11.5 terraform-provider-null=3.2.4 seaweedfs postgresql actionlint"
[ "$(cat .tools/test/packages 2>/dev/null)" = "$packages" ] && exit 0
if ! command -v micromamba >/dev/null; then
  echo "The tests install their programs with micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
  exit 1
fi
# shellcheck disable=SC2086
micromamba create --yes --quiet --prefix "$PWD/.tools/test" --override-channels --channel conda-forge $packages
echo "$packages" >.tools/test/packages
