# The fields of the TrustyAIService that this project uses. Not for installing on a cluster.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: trustyaiservices.trustyai.opendatahub.io }
spec:
  group: trustyai.opendatahub.io
  scope: Namespaced
  names: { kind: TrustyAIService, plural: trustyaiservices }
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
                storage:
                  type: object
                  properties:
                    format: { type: string, enum: [PVC, DATABASE] }
                    folder: { type: string }
                    size: { type: string }
                  required: [format]
                data:
                  type: object
                  properties: { filename: { type: string }, format: { type: string } }
                metrics:
                  type: object
                  properties: { schedule: { type: string } }
                  required: [schedule]
              required: [storage, metrics]
          required: [spec]
