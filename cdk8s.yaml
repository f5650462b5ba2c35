language: typescript
app: node scripts/build.mjs --js-only && npx tsx --tsconfig examples/tsconfig.json examples/main.ts
imports:
  - crds/cert-manager.io.yaml
  - crds/serving.kserve.io.yaml
  - crds/trustyai.opendatahub.io.yaml
