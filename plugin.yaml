# Makes this package a post-renderer for Helm 4, which takes no plain command for one. See docs/fixing.md.
apiVersion: v1
type: postrenderer/v1
name: cdk8s-scrape
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: node
      args: ['${HELM_PLUGIN_DIR}/lib/cli.js', fix, --annotate]
