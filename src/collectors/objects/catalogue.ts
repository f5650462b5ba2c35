import type { CollectorKind } from './collector-kind';
import { openTelemetryCollectorKind } from './open-telemetry';
import { prometheusKind } from './prometheus';
import { vmAgentKind } from './vm-agent';

export const COLLECTOR_KINDS: readonly CollectorKind[] = [
  prometheusKind,
  { ...prometheusKind, kind: 'PrometheusAgent' },
  vmAgentKind,
  openTelemetryCollectorKind,
];
