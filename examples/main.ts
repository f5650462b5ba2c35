import { App } from 'cdk8s';
import { EXAMPLES } from './all';

for (const build of Object.values(EXAMPLES)) {
  const app = new App();
  build(app);
  app.synth();
}
