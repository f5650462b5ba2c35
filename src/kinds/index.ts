import { azureMonitorKinds } from './azure-monitors';
import type { ScrapeKind } from './kind';
import { podMonitorKind, serviceMonitorKind } from './operator/monitors';

export const SCRAPE_KINDS: readonly ScrapeKind[] = [serviceMonitorKind, podMonitorKind, ...azureMonitorKinds];
