import { byImage } from '../images';
import { APPLICATIONS } from './applications';
import { CLUSTER_PROGRAMS } from './cluster';
import type { CommonProgram } from './common-program';
import { CONTROLLERS } from './controllers';
import { toolkitFamily } from './exporter-toolkit';
import { EXPORTERS } from './exporters';
import { PROMETHEUS_FAMILY } from './prometheus';
import { springBoot } from './spring-boot';
import { TELEMETRY_AGENTS } from './telemetry-agents';
import { VICTORIA_METRICS } from './victoria-metrics';

/** Where the spellings of several fit, the first wins. */
export const COMMON_PROGRAMS: readonly CommonProgram[] = [
  ...EXPORTERS,
  ...PROMETHEUS_FAMILY,
  ...VICTORIA_METRICS,
  ...CLUSTER_PROGRAMS,
  ...TELEMETRY_AGENTS,
  ...CONTROLLERS,
  ...APPLICATIONS,
  springBoot,
  toolkitFamily,
];

export const SPELT_PROGRAMS = COMMON_PROGRAMS.filter(({ isSpelt }) => isSpelt);

export const commonProgramOfImage = byImage(COMMON_PROGRAMS);
