import type { CollectorKind } from './collector-kind';
import { openTelemetryCollectorKind } from './open-telemetry';
import { prometheusAgentKind, prometheusKind } from './prometheus';
import { vmAgentKind } from './vm-agent';

export const COLLECTOR_KINDS: readonly CollectorKind[] = [
  prometheusKind,
  prometheusAgentKind,
  vmAgentKind,
  openTelemetryCollectorKind,
];
