#!/usr/bin/env bash
# Installs the programs that the tests start into .tools, from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

provide() {
  local prefix=$PWD/.tools/$1
  shift
  [ "$(cat "$prefix/packages" 2>/dev/null)" = "$*" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "The tests install their programs with micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/packages"
}

provide test terraform=1.15.5 opentofu=1.11.5 terraform-provider-null=3.2.4 seaweedfs postgresql actionlint
# Apart, so that the other tests keep the machine's Node. cdktn's CLI needs this one.
provide node22 nodejs=22
