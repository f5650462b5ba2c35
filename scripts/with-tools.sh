#!/usr/bin/env bash
# Runs a command with the real programs that the tests need on its PATH, installing them into .tools on first use.
# usage: with-tools.sh [--no-promtool] COMMAND...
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

# conda-forge's prometheus has no promtool. Debian's has; it is unpacked and not installed, so no service starts.
if [ "${1-}" = --no-promtool ]; then
  shift
elif ! command -v promtool >/dev/null && [ ! -x "$tools/bin/promtool" ]; then
  command -v apt-get >/dev/null || missing "promtool on the PATH"
  mkdir -p "$tools/bin" "$tools/debian"
  (cd "$tools/debian" && { apt-get download -qq prometheus || { apt-get update -qq && apt-get download -qq prometheus; }; } && dpkg -x prometheus_*.deb .) >&2
  mv "$tools/debian/usr/bin/promtool" "$tools/bin/" || missing "promtool on the PATH"
  rm -rf "$tools/debian"
fi

PATH="$tools/conda/bin:$tools/bin:$PATH" exec "$@"
