import 'cdk8s-scrape/testing';
import { Testing } from 'cdk8s';
import { ScrapeCheck } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { build } from './app';

const app = Testing.app();
build(app);

test('the YAML', async () => {
  await expect(app.synthYaml()).toMatchFileSnapshot('snapshot.yaml');
});

test('the web app and the exporter are scraped, and the ingress controller is accepted as unknown', () => {
  expect(app.synthYaml()).toScrape();
  expect(ScrapeCheck.of(app).report().scrapes).toMatchObject([
    { verdict: 'up', targets: [{ workload: 'Deployment/shop/web', port: 8080 }] },
    { verdict: 'up', targets: [{ workload: 'StatefulSet/shop/db', port: 9187 }] },
    { verdict: 'unknown', accepted: 'the platform team installs ingress-nginx' },
  ]);
});
