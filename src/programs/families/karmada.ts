import type { Program } from '../program';
import { controllerRuntimeServer } from './controller-runtime';

const COMPONENTS = ['controller-manager', 'agent', 'scheduler', 'descheduler', 'scheduler-estimator', 'webhook'];

/** karmada-io/karmada, the options of each component under cmd/. Too many programs share its flags to go by them. */
export const karmada: Program = {
  ...controllerRuntimeServer,
  name: 'karmada',
  images: COMPONENTS.map((component) => `karmada-${component}`),
  modes: ['plain'],
  flags: { address: 'metrics-bind-address', health: 'health-probe-bind-address' },
  parser: 'pflag',
  booleanFlags: ['leader-elect', 'enable-pprof', 'enable-scheduler-estimator', 'enable-taint-manager'],
  defaultAddress: ':8080',
  paths: ['/metrics'],
  refusesWords: true,
  readinessPath: '/healthz',
  assumedNeeds: 'a runAsUser wherever runAsNonRoot is set, as its image names no user',
};
