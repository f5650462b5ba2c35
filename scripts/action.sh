#!/usr/bin/env bash
# Turns the inputs of action.yml into calls of the command. An input that is empty leaves the config file to decide.
set -eo pipefail
args=()

# Adds an argument for each line that is not blank.
# usage: add PREFIX LINES
add() {
  while read -r line; do
    [ -z "$line" ] || args+=("$1$line")
  done <<<"${2//$'\r'/}"
}

case "$INPUT_COMPLETE" in
  '') ;;
  true | True | TRUE) args+=(--complete) ;;
  false | False | FALSE) args+=(--no-complete) ;;
  *) echo '::error::the input "complete" must be true or false' && exit 2 ;;
esac
add --config= "$INPUT_CONFIG"
add --collector= "$INPUT_COLLECTORS"
add --namespace= "$INPUT_NAMESPACE"
add --exclude= "$INPUT_EXCLUDE"
add --fail-on= "$INPUT_FAIL_ON"
args+=(--default-path=. --)
add '' "$INPUT_PATHS"

check() { node "$GITHUB_ACTION_PATH/lib/cli.js" check "--format=$1" "${args[@]}"; }

# Status 1 means findings, and the report has them. The file is made afterwards, so that the check never reads it.
# usage: write_report FORMAT FILE
write_report() {
  [ -n "$2" ] || return 0
  local report
  report="$(check "$1")" || [ $? = 1 ] || exit 2
  mkdir -p -- "$(dirname -- "$2")"
  printf '%s\n' "$report" >"$2"
}

status=0
check github || status=$?
if [ "$status" != 2 ]; then
  write_report junit "$INPUT_JUNIT_FILE"
  write_report sarif "$INPUT_SARIF_FILE"
fi
exit "$status"
