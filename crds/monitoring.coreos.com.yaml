# The fields of the Prometheus operator's objects that the end-to-end tests use. Not for installing on a cluster.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: servicemonitors.monitoring.coreos.com }
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: { kind: ServiceMonitor, plural: servicemonitors }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              properties:
                selector:
                  type: object
                  properties:
                    matchLabels: &labels { type: object, additionalProperties: { type: string } }
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        properties:
                          key: { type: string }
                          operator: { type: string }
                          values: &strings { type: array, items: { type: string } }
                        required: [key, operator]
                namespaceSelector:
                  type: object
                  properties:
                    any: { type: boolean }
                    matchNames: *strings
                jobLabel: { type: string }
                targetLabels: *strings
                podTargetLabels: *strings
                sampleLimit: { type: integer }
                labelLimit: { type: integer }
                endpoints:
                  type: array
                  items:
                    type: object
                    properties:
                      port: { type: string }
                      targetPort: { x-kubernetes-int-or-string: true }
                      bearerTokenFile: { type: string }
                      path: { type: string }
                      scheme: { type: string, enum: [http, https] }
                      interval: { type: string }
                      scrapeTimeout: { type: string }
                      honorLabels: { type: boolean }
                      params: { type: object, additionalProperties: *strings }
                      authorization:
                        type: object
                        properties:
                          type: { type: string }
                          credentials: &key
                            type: object
                            properties: { name: { type: string }, key: { type: string } }
                            required: [key]
                      basicAuth:
                        type: object
                        properties: { username: *key, password: *key }
                      tlsConfig:
                        type: object
                        properties:
                          insecureSkipVerify: { type: boolean }
                          serverName: { type: string }
                          ca: &secretOrConfigMap
                            type: object
                            properties: { secret: *key, configMap: *key }
                          cert: *secretOrConfigMap
                          keySecret: *key
                      oauth2:
                        type: object
                        properties:
                          tokenUrl: { type: string }
                          clientId: *secretOrConfigMap
                          clientSecret: *key
                          scopes: *strings
                          endpointParams: *labels
                        required: [tokenUrl, clientId, clientSecret]
                      relabelings: &relabelings
                        type: array
                        items:
                          type: object
                          properties:
                            action: { type: string }
                            sourceLabels: *strings
                            separator: { type: string }
                            regex: { type: string }
                            modulus: { type: integer }
                            targetLabel: { type: string }
                            replacement: { type: string }
                      metricRelabelings: *relabelings
              required: [selector, endpoints]
          required: [spec]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: podmonitors.monitoring.coreos.com }
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: { kind: PodMonitor, plural: podmonitors }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              properties:
                selector:
                  type: object
                  properties:
                    matchLabels: &labels { type: object, additionalProperties: { type: string } }
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        properties:
                          key: { type: string }
                          operator: { type: string }
                          values: &strings { type: array, items: { type: string } }
                        required: [key, operator]
                namespaceSelector:
                  type: object
                  properties:
                    any: { type: boolean }
                    matchNames: *strings
                jobLabel: { type: string }
                podTargetLabels: *strings
                sampleLimit: { type: integer }
                labelLimit: { type: integer }
                podMetricsEndpoints:
                  type: array
                  items:
                    type: object
                    properties:
                      port: { type: string }
                      portNumber: { type: integer }
                      path: { type: string }
                      scheme: { type: string, enum: [http, https] }
                      interval: { type: string }
                      scrapeTimeout: { type: string }
                      honorLabels: { type: boolean }
                      params: { type: object, additionalProperties: *strings }
                      authorization:
                        type: object
                        properties:
                          type: { type: string }
                          credentials: &key
                            type: object
                            properties: { name: { type: string }, key: { type: string } }
                            required: [key]
                      basicAuth:
                        type: object
                        properties: { username: *key, password: *key }
                      tlsConfig:
                        type: object
                        properties:
                          insecureSkipVerify: { type: boolean }
                          serverName: { type: string }
                          ca: &secretOrConfigMap
                            type: object
                            properties: { secret: *key, configMap: *key }
                          cert: *secretOrConfigMap
                          keySecret: *key
                      oauth2:
                        type: object
                        properties:
                          tokenUrl: { type: string }
                          clientId: *secretOrConfigMap
                          clientSecret: *key
                          scopes: *strings
                          endpointParams: *labels
                        required: [tokenUrl, clientId, clientSecret]
                      relabelings: &relabelings
                        type: array
                        items:
                          type: object
                          properties:
                            action: { type: string }
                            sourceLabels: *strings
                            separator: { type: string }
                            regex: { type: string }
                            modulus: { type: integer }
                            targetLabel: { type: string }
                            replacement: { type: string }
                      metricRelabelings: *relabelings
              required: [selector]
          required: [spec]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: probes.monitoring.coreos.com }
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: { kind: Probe, plural: probes }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              properties:
                jobName: { type: string }
                sampleLimit: { type: integer }
                labelLimit: { type: integer }
                scrapeTimeout: { type: string }
                interval: { type: string }
                module: { type: string }
                prober:
                  type: object
                  properties:
                    url: { type: string }
                    path: { type: string, default: /probe }
                    scheme: { type: string, enum: [http, https, HTTP, HTTPS] }
                  required: [url]
                params:
                  type: array
                  items:
                    type: object
                    properties:
                      name: { type: string }
                      values: &strings { type: array, items: { type: string } }
                    required: [name]
                metricRelabelings: &relabelings
                  type: array
                  items:
                    type: object
                    properties:
                      action: { type: string }
                      sourceLabels: *strings
                      separator: { type: string }
                      regex: { type: string }
                      modulus: { type: integer }
                      targetLabel: { type: string }
                      replacement: { type: string }
                targets:
                  type: object
                  properties:
                    staticConfig:
                      type: object
                      properties:
                        static: *strings
                        labels: &labels { type: object, additionalProperties: { type: string } }
                        relabelingConfigs: *relabelings
                authorization:
                  type: object
                  properties:
                    type: { type: string }
                    credentials: &key
                      type: object
                      properties: { name: { type: string }, key: { type: string } }
                      required: [key]
                basicAuth:
                  type: object
                  properties: { username: *key, password: *key }
                tlsConfig:
                  type: object
                  properties:
                    insecureSkipVerify: { type: boolean }
                    serverName: { type: string }
                    ca: &secretOrConfigMap
                      type: object
                      properties: { secret: *key, configMap: *key }
                    cert: *secretOrConfigMap
                    keySecret: *key
                oauth2:
                  type: object
                  properties:
                    tokenUrl: { type: string }
                    clientId: *secretOrConfigMap
                    clientSecret: *key
                    scopes: *strings
                    endpointParams: *labels
                  required: [tokenUrl, clientId, clientSecret]
          required: [spec]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: scrapeconfigs.monitoring.coreos.com }
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: { kind: ScrapeConfig, plural: scrapeconfigs }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              properties:
                jobName: { type: string }
                sampleLimit: { type: integer }
                labelLimit: { type: integer }
                scrapeTimeout: { type: string }
                scrapeInterval: { type: string }
                metricsPath: { type: string }
                scheme: { type: string, enum: [http, https, HTTP, HTTPS] }
                honorLabels: { type: boolean }
                staticConfigs:
                  type: array
                  items:
                    type: object
                    properties:
                      targets: &strings { type: array, items: { type: string } }
                      labels: &labels { type: object, additionalProperties: { type: string } }
                    required: [targets]
                params: { type: object, additionalProperties: *strings }
                authorization:
                  type: object
                  properties:
                    type: { type: string }
                    credentials: &key
                      type: object
                      properties: { name: { type: string }, key: { type: string } }
                      required: [key]
                basicAuth:
                  type: object
                  properties: { username: *key, password: *key }
                tlsConfig:
                  type: object
                  properties:
                    insecureSkipVerify: { type: boolean }
                    serverName: { type: string }
                    ca: &secretOrConfigMap
                      type: object
                      properties: { secret: *key, configMap: *key }
                    cert: *secretOrConfigMap
                    keySecret: *key
                oauth2:
                  type: object
                  properties:
                    tokenUrl: { type: string }
                    clientId: *secretOrConfigMap
                    clientSecret: *key
                    scopes: *strings
                    endpointParams: *labels
                  required: [tokenUrl, clientId, clientSecret]
                relabelings: &relabelings
                  type: array
                  items:
                    type: object
                    properties:
                      action: { type: string }
                      sourceLabels: *strings
                      separator: { type: string }
                      regex: { type: string }
                      modulus: { type: integer }
                      targetLabel: { type: string }
                      replacement: { type: string }
                metricRelabelings: *relabelings
          required: [spec]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: prometheusrules.monitoring.coreos.com }
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: { kind: PrometheusRule, plural: prometheusrules }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              properties:
                groups:
                  type: array
                  items:
                    type: object
                    properties:
                      name: { type: string }
                      interval: { type: string }
                      rules:
                        type: array
                        items:
                          type: object
                          properties:
                            alert: { type: string }
                            record: { type: string }
                            expr: { type: string }
                            labels: { type: object, additionalProperties: { type: string } }
                            annotations: { type: object, additionalProperties: { type: string } }
                            for: { type: string }
                          required: [expr]
                    required: [name]
          required: [spec]
