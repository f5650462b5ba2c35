# The fields of KServe's InferenceService that this project uses. Not for installing on a cluster.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: inferenceservices.serving.kserve.io }
spec:
  group: serving.kserve.io
  scope: Namespaced
  names: { kind: InferenceService, plural: inferenceservices }
  versions:
    - name: v1beta1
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
                predictor:
                  type: object
                  properties:
                    logger:
                      type: object
                      properties:
                        mode: { type: string, enum: [all, request, response] }
                        url: { type: string }
                    model:
                      type: object
                      properties:
                        modelFormat:
                          type: object
                          properties: { name: { type: string } }
                          required: [name]
                        storageUri: { type: string }
                      required: [modelFormat]
              required: [predictor]
          required: [spec]
