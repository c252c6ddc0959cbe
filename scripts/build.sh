#!/usr/bin/env bash
# Installs the packages if they are missing or out of date, and builds lib/.
set -euo pipefail
cd "$(dirname "$0")/.."
export JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION=20

[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci
npx projen compile
