#!/usr/bin/env bash
# Builds the library, installs the programs that the tests start, and runs them. Arguments go to jest.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh
npx projen test "$@"
