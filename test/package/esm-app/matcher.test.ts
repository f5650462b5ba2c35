import { Chart, Testing } from 'cdk8s';
import { Collector, ControllerDeployment, Scrape } from 'cdk8s-scrape';
import { toScrape } from 'cdk8s-scrape/testing';
import { expect, test } from 'vitest';

expect.extend({ toScrape });

function chartWith(collector: Collector): Chart {
  const chart = new Chart(Testing.app(), 'app', { namespace: 'web' });
  const target = new ControllerDeployment(chart, 'controller', {
    metadata: { name: 'controller' },
    container: { image: 'example.com/controller:v1' },
  });
  new Scrape(chart, 'scrape', { target, collectors: [collector] });
  return chart;
}

const collector = Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' });

test('the matcher passes on a chart that is scraped', () => {
  expect(chartWith(collector)).toScrape({ collectors: [collector] });
});

test('the matcher fails on a chart that is not, and says why', () => {
  const chart = chartWith(collector);
  chart.node.tryRemoveChild('controller');
  expect(chart).not.toScrape();
  expect(() => expect(chart).toScrape()).toThrow(/ServiceMonitor\/web\//);
});
