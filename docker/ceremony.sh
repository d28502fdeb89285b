#!/usr/bin/env bash
# Makes the homes of compose.yaml's producers and services, in the current folder, unless they are there.
set -euo pipefail
[[ ! -f founded ]] || exit 0
producers=(producer1 producer2 producer3 producer4)
services=(solver validator attester)
# No node starts before the mark is made, so whatever an interrupted run left has signed nothing.
rm -rf draft.toml "${producers[@]}" "${services[@]}"

crosscheck genesis draft draft.toml --preset devnet >/dev/null
for service in "${services[@]}"; do
  address=$(crosscheck keys new "$service" --no-passphrase --home "$service" --json | grep -o '"xc1[a-z0-9]*"')
  printf '\n[[accounts]]\naddress = %s\nbalance = "100000"\n' "$address" >>draft.toml
done
for producer in "${producers[@]}"; do
  crosscheck genesis offer draft.toml --home "$producer" --address "$producer:7600" >/dev/null
  # Prometheus calls it by name, and a service asks several things for each of ten blocks a second.
  sed -i -e "s/^hosts = .*/hosts = [\"$producer\"]/" -e 's/^requests_per_second = .*/requests_per_second = 2000/' \
    "$producer/config.toml"
done
for producer in "${producers[@]}"; do
  crosscheck genesis finish --home "$producer" producer*/offer.toml
done
touch founded
