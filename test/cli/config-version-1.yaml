# Users have stored files like this one. Never edit it: a new format gets a new file.
version: 1
complete: true
namespace: web
collectors:
  - kube-prometheus
  - { preset: kube-prometheus-stack, release: kps, namespace: observability }
failOn: warning
exclude: ['**/templates/**']
suppress:
  - { rule: loopback-bind, object: Deployment/web/fern-route, reason: a proxy is injected }
dialects:
  - { object: Deployment/web/cache, container: exporter, dialect: none, port: 9121, path: /stats, mode: tls, certDir: /certs }
  - { object: StatefulSet/web/queue, dialect: custom, flags: { address: listen } }
