import type { App } from 'cdk8s';
import * as karmada from './karmada/app';
import * as kserve from './kserve-llmisvc/app';
import * as kueue from './kueue/app';
import * as platform from './platform/app';
import * as portable from './portable/app';
import * as shop from './shop/app';
import * as trustyai from './trustyai/app';

/** The function that builds each example. Each example is meant for its own cluster, so give each its own app. */
export const EXAMPLES: Record<string, (app: App) => void> = {
  'kserve-llmisvc': kserve.build,
  karmada: karmada.build,
  trustyai: trustyai.build,
  kueue: kueue.build,
  shop: shop.build,
  platform: platform.build,
  ...Object.fromEntries(
    Object.keys(portable.STACKS).map((stack) => [`portable/${stack}`, (app: App) => portable.buildFor(app, stack)]),
  ),
};
