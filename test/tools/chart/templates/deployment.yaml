apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: manager
          image: example.com/controller:v1
          args:
            - --metrics-bind-address={{ .Values.metrics.host }}:{{ .Values.metrics.port }}
            - --metrics-secure=false
          ports:
            - name: metrics
              containerPort: {{ .Values.metrics.port }}
