# The fields of cert-manager's objects that this project uses. Not for installing on a cluster.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: certificates.cert-manager.io }
spec:
  group: cert-manager.io
  scope: Namespaced
  names: { kind: Certificate, plural: certificates }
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
                secretName: { type: string }
                commonName: { type: string }
                dnsNames: { type: array, items: { type: string } }
                duration: { type: string }
                isCA: { type: boolean }
                usages: { type: array, items: { type: string } }
                issuerRef:
                  type: object
                  properties:
                    name: { type: string }
                    kind: { type: string }
                    group: { type: string }
                  required: [name]
              required: [secretName, issuerRef]
          required: [spec]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: issuers.cert-manager.io }
spec:
  group: cert-manager.io
  scope: Namespaced
  names: { kind: Issuer, plural: issuers }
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
                selfSigned:
                  type: object
                  properties: { crlDistributionPoints: { type: array, items: { type: string } } }
                ca:
                  type: object
                  properties: { secretName: { type: string } }
                  required: [secretName]
          required: [spec]
