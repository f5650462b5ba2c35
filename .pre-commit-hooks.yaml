- id: cdk8s-scrape
  name: Check Prometheus scrapes
  description: Follows each Prometheus scrape through Kubernetes manifests, and says whether it will work.
  language: node
  entry: cdk8s-scrape check --default-path .
  files: \.(ya?ml|json)$
  # A scrape spans files, so the ones that did not change are read too.
  pass_filenames: false
