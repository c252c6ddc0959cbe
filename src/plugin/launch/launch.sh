# Sourced by the launcher that Terraform runs. The launcher is hashed into lock files; this file is free to change.
if ! command -v node >/dev/null; then
  echo "The Takoform plugin needs Node 20 or later on PATH." >&2
  exit 1
fi
# Node reads this file at every start. The plugin reads it only before an HTTPS request.
if [ -f "${NODE_EXTRA_CA_CERTS:-}" ]; then export TAKOFORM_CA_CERTS="$NODE_EXTRA_CA_CERTS"; fi
unset NODE_EXTRA_CA_CERTS
exec node takoform/plugin/main.cjs
