# A config file of version 1, for faults.yaml.
version: 1
complete: true
namespace: web
collectors:
  - rancher
  - { preset: alloy, namespace: observability }
failOn: unknown
exclude: ['**/templates/**']
suppress:
  - { rule: loopback-bind, object: Pod/web/widget, reason: a proxy is injected }
dialects:
  - { object: Pod/web/widget, container: manager, dialect: custom, flags: { address: metrics-bind-address }, mode: plain }
