#!/usr/bin/env bash
# Runs a command with the real programs that the tests need on its PATH, installing them into .tools on first use.
# usage: with-tools.sh [--e2e | --ecosystem | --node22] COMMAND...
set -euo pipefail
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
mkdir -p "$tools/bin"

missing() { echo "these tests need $1" >&2; exit 1; }

# usage: from_conda FOLDER PACKAGE...
from_conda() {
  local prefix="$tools/$1" packages="${*:2}"
  [ "$(cat "$prefix/pinned" 2>/dev/null)" != "$packages" ] || return 0
  command -v micromamba >/dev/null || missing "micromamba, to install $packages from conda-forge"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" >&2
  echo "$packages" > "$prefix/pinned"
}

# Debian's packages are unpacked and not installed, so no service starts.
# usage: from_debian PACKAGE PROGRAM
from_debian() {
  [ ! -x "$tools/bin/$2" ] || return 0
  if command -v "$2" >/dev/null; then ln -sf "$(command -v "$2")" "$tools/bin/$2"; return; fi
  command -v apt-get >/dev/null || missing "$2 on the PATH"
  rm -rf "$tools/debian" && mkdir "$tools/debian"
  (cd "$tools/debian" && { apt-get download -qq "$1" || { apt-get update -qq && apt-get download -qq "$1"; }; } && dpkg -x ./*.deb .) >&2
  mv "$tools/debian/usr/bin/$2" "$tools/bin/" || missing "$2 on the PATH"
  rm -rf "$tools/debian"
}

# The first source that serves this machine's own release of Debian.
debian_mirror() {
  local release; release=$(. /etc/os-release && echo "${VERSION_CODENAME-}")
  apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" 'Component: main' | sed -n 1p
}

# Unpacks programs of Debian 13 into a folder of their own. apt gets its own source list, state and cache, so that the
# machine's packages stay as they are. Debian 12's keyring verifies Debian 13, whose Go programs run on 12.
# usage: from_trixie PACKAGE:PROGRAM...
from_trixie() {
  local prefix="$tools/trixie" mirror
  [ "$(cat "$prefix/pinned" 2>/dev/null)" != "$*" ] || return 0
  command -v apt-get >/dev/null && mirror=$(debian_mirror) && [ -n "$mirror" ] ||
    missing "apt-get with a Debian mirror among its sources, to unpack Debian 13's ${*#*:}"
  local work="$prefix/apt" one
  rm -rf "$prefix" && mkdir -p "$prefix/bin" "$work"/{lists/partial,cache,sources}
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" > "$work/sources/trixie.list"
  local apt=(apt-get -qq -o Dir::Etc::sourcelist=/dev/null -o "Dir::Etc::sourceparts=$work/sources"
    -o "Dir::State::lists=$work/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$work/cache"
    -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
  (cd "$work" && "${apt[@]}" update --error-on=any && "${apt[@]}" download "${@%:*}") >&2
  for one in "$work"/*.deb; do dpkg -x "$one" "$work"; done
  for one in "${@#*:}"; do mv "$work/usr/bin/$one" "$prefix/bin/"; done
  rm -rf "$work"
  echo "$*" > "$prefix/pinned"
}

if [ "${1-}" = --node22 ]; then
  shift
  from_conda node22 nodejs=22
  PATH="$tools/node22/bin:$PATH" exec "$@"
fi

if [ "${1-}" = --ecosystem ]; then
  shift
  from_conda python python=3.11 python-jsii=1.85.0 pre-commit=4.7.0 actionlint=1.7.12
  # The folder also holds a Node that is too old, so it stays off the PATH.
  ln -sf ../python/bin/pre-commit ../python/bin/actionlint "$tools/bin/"
  ln -sf ../python/bin/python "$tools/bin/jsii-python"
  PATH="$tools/bin:$PATH" exec "$@"
fi

from_conda conda kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 prometheus=2.34.0 kubernetes-helm=4.2.0
if [ "${1-}" = --e2e ]; then
  shift
  for program in {node,apache,bind,blackbox,elasticsearch,haproxy,mysqld,postgres,process,redis}-exporter pushgateway; do
    from_debian "prometheus-$program" "prometheus-$program"
  done
  from_trixie prometheus:prometheus victoria-metrics:vmagent victoria-metrics:victoria-metrics
else
  # conda-forge's prometheus has no promtool.
  from_debian prometheus promtool
fi

PATH="$tools/conda/bin:$tools/bin:$PATH" exec "$@"
