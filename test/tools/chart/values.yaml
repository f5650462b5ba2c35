metrics:
  host: ""
  port: 8080
monitor:
  enabled: true
  labels:
    release: kps
