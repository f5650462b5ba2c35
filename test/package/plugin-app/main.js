// An app with none of our constructs.
const { App, Chart, Include } = require('cdk8s');

const app = new App();
new Include(new Chart(app, 'fern'), 'included', { url: 'included.yaml' });
app.synth();
