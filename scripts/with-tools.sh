#!/usr/bin/env bash
# Runs a command with the real programs that the tests need on its PATH, installing them into .tools on first use.
# usage: with-tools.sh [--e2e] COMMAND...
set -euo pipefail
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
packages="kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 prometheus=2.34.0 kubernetes-helm=4.2.0"

missing() { echo "these tests need $1" >&2; exit 1; }

if [ "$(cat "$tools/conda/pinned" 2>/dev/null)" != "$packages" ]; then
  command -v micromamba >/dev/null || missing "micromamba, to install Kubernetes, Prometheus and Helm from conda-forge"
  rm -rf "$tools/conda"
  micromamba create --yes --quiet --prefix "$tools/conda" --override-channels --channel conda-forge $packages >&2
  echo "$packages" > "$tools/conda/pinned"
fi

# Debian's packages are unpacked and not installed, so no service starts.
# usage: from_debian PACKAGE PROGRAM
from_debian() {
  [ ! -x "$tools/bin/$2" ] || return 0
  mkdir -p "$tools/bin"
  if command -v "$2" >/dev/null; then ln -sf "$(command -v "$2")" "$tools/bin/$2"; return; fi
  command -v apt-get >/dev/null || missing "$2 on the PATH"
  rm -rf "$tools/debian" && mkdir "$tools/debian"
  (cd "$tools/debian" && { apt-get download -qq "$1" || { apt-get update -qq && apt-get download -qq "$1"; }; } && dpkg -x ./*.deb .) >&2
  mv "$tools/debian/usr/bin/$2" "$tools/bin/" || missing "$2 on the PATH"
  rm -rf "$tools/debian"
}

if [ "${1-}" = --e2e ]; then
  shift
  for program in {node,apache,bind,elasticsearch,haproxy,mysqld,postgres,process,redis}-exporter pushgateway; do
    from_debian "prometheus-$program" "prometheus-$program"
  done
  from_debian victoria-metrics vmagent
  from_debian victoria-metrics victoria-metrics
else
  # conda-forge's prometheus has no promtool.
  from_debian prometheus promtool
fi

PATH="$tools/conda/bin:$tools/bin:$PATH" exec "$@"
