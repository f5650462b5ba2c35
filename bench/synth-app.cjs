// One synthesis of N llmisvc controllers, wired with this library or with the baseline.
// usage: synth-app.cjs ours|baseline N OUTDIR
const { App, Chart } = require('cdk8s');

const [side, count, outdir] = process.argv.slice(2);
const { wire } = require(`./${side}.cjs`);
const app = new App({ outdir });
const chart = new Chart(app, 'fleet', { namespace: 'kserve' });
for (let i = 0; i < Number(count); i++) wire(chart, i);
app.synth();
