#!/usr/bin/env bash
# Installs the packages if they are missing or out of date, and likewise builds lib/.
set -euo pipefail
cd "$(dirname "$0")/.."

[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci
npm run --silent prepare
