#!/bin/sh
# Prints new secrets as NAME=VALUE lines. `make secrets` keeps them in deploy/.env.
set -eu

for name in CONCEPTMINE_READ_TOKEN CONCEPTMINE_INGEST_TOKEN CONCEPTMINE_CURATOR_TOKEN \
  ELASTIC_PASSWORD GRAFANA_PASSWORD; do
  echo "$name=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
done
