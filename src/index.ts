export { type CheckOptions, checkManifests } from './check/check-manifests';
