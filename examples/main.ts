import { App } from 'cdk8s';
import * as karmada from './karmada/app';
import * as kserve from './kserve-llmisvc/app';
import * as kueue from './kueue/app';
import * as shop from './shop/app';
import * as trustyai from './trustyai/app';

// Each example is meant for a cluster of its own, so each is an app of its own.
for (const { build } of [kserve, karmada, trustyai, kueue, shop]) {
  const app = new App();
  build(app);
  app.synth();
}
