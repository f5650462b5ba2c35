name: cdk8s-scrape
description: Follows each Prometheus scrape through Kubernetes manifests, and marks the lines that break one.
branding: { icon: activity, color: orange }

inputs:
  paths:
    description: Files and folders of manifests, one on each line.
    default: .
  config:
    description: The config file. Without it, .cdk8s-scrape.yaml is read, if there is one.
  collectors:
    description: Collectors that are installed but not in the input, one on each line, as for --collector.
  namespace:
    description: The namespace of objects that have none.
  complete:
    description: true if the input is the whole cluster, and false if it is not.
  exclude:
    description: Globs of files and folders to leave out, one on each line.
  fail-on:
    description: error, warning or unknown.
  sarif-file:
    description: Where to write the report as SARIF too.
  junit-file:
    description: Where to write the report as JUnit XML too.

runs:
  using: composite
  steps:
    - name: Build the checker
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm run --silent prepare -- --js-only
    - name: Check the scrapes
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      # Inputs reach the script as variables, so that none is read as shell code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_COLLECTORS: ${{ inputs.collectors }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_COMPLETE: ${{ inputs.complete }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_JUNIT_FILE: ${{ inputs.junit-file }}
