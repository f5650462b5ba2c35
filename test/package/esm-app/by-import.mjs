import * as cdk8s from 'cdk8s';
import { Collector, ControllerDeployment, Scrape } from 'cdk8s-scrape';
import { define } from './chart.cjs';

const app = new cdk8s.App({ outdir: 'by-import' });
define(cdk8s, { Collector, ControllerDeployment, Scrape }, app);
app.synth();
