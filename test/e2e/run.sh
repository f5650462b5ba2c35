#!/usr/bin/env bash
# Runs the end-to-end suite in private namespaces. Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/../.."

missing() { echo "the end-to-end tests need $1" >&2; exit 1; }

[ "$(uname -s)" = Linux ] || missing "Linux"
[ "$(id -u)" = 0 ] || missing "root, to make network namespaces"
for need in ip:iproute2 unshare:util-linux setpriv:util-linux mount:mount chroot:coreutils openssl:openssl; do
  command -v "${need%:*}" >/dev/null || missing "${need%:*}, from the package ${need#*:}"
done
[ -x node_modules/.bin/vitest ] || missing "the dev dependencies; run npm ci"
unshare --net --mount --pid --fork true 2>/dev/null || missing "the right to make namespaces, which this container lacks"

# The kernel ends every process of a PID namespace with its first one, and drops its mounts and links with them.
setpriv --pdeathsig KILL scripts/with-tools.sh --e2e \
  unshare --net --mount --pid --fork --mount-proc --kill-child sh -ec '
  mount -t tmpfs tmpfs /run
  ip link set lo up
  mkdir /run/e2e
  export E2E_DIR=/run/e2e TMPDIR=/run/e2e
  node_modules/.bin/vitest run --project e2e "$@"
' sh "$@" &
# unshare ignores SIGINT and SIGTERM, so this shell stays to take them, and its exit ends unshare.
wait $!
