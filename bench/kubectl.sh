#!/bin/sh
# Stands in for kubectl. It notes each call, and prints the answer that live-cluster.mjs has written beside it.
cd "${0%/*}" || exit 1
echo "$1 $2" >>calls
case "$1 $2" in
'config view') echo default ;;
'api-resources '*) cat resources ;;
'get secrets') cat secrets ;;
'get --raw')
  path=${3%%\?*}
  case $path in
  */api/v1/targets) cat "targets-$HEALTH" ;;
  *) cat "${path##*/}" ;;
  esac
  ;;
*) exit 1 ;;
esac
