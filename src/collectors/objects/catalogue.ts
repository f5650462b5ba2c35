import type { CollectorKind } from './collector-kind';
import { openTelemetryCollectorKind } from './open-telemetry';
import { prometheusKind } from './prometheus';
import { vmAgentKind, vmSingleKind } from './vm-agent';

export const COLLECTOR_KINDS: readonly CollectorKind[] = [
  prometheusKind,
  { ...prometheusKind, kind: 'PrometheusAgent' },
  vmAgentKind,
  vmSingleKind,
  openTelemetryCollectorKind,
];

export const COLLECTOR_KIND_NAMES = COLLECTOR_KINDS.map(({ kind }) => kind);
