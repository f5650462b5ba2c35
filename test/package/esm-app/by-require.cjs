const cdk8s = require('cdk8s');
const { define } = require('./chart.cjs');

const app = new cdk8s.App({ outdir: 'by-require' });
define(cdk8s, require('cdk8s-scrape'), app);
app.synth();
