import type { Program } from '../program';
import { controllerRuntimeServer } from './controller-runtime';

/** karmada-io/karmada, the options of each component under cmd/. Too many programs share its flags to recognise it. */
export const karmada: Program = {
  ...controllerRuntimeServer,
  name: 'karmada',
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
