import { App } from 'cdk8s';
import * as karmada from './karmada/app';
import * as kserve from './kserve-llmisvc/app';
import * as kueue from './kueue/app';
import * as platform from './platform/app';
import * as portable from './portable/app';
import * as shop from './shop/app';
import * as trustyai from './trustyai/app';

// Each example is meant for a cluster of its own, so each is an app of its own.
const onEachStack = Object.keys(portable.STACKS).map((stack) => ({
  build: (app: App) => portable.buildFor(app, stack),
}));
for (const { build } of [kserve, karmada, trustyai, kueue, shop, platform, ...onEachStack]) {
  const app = new App();
  build(app);
  app.synth();
}
