import 'cdk8s-scrape/testing';
import { Testing } from 'cdk8s';
import { collectors, MyChart } from './main';

test('the matcher passes on a chart that is scraped', () => {
  expect(new MyChart(Testing.app(), 'test')).toScrape();
  expect(new MyChart(Testing.app(), 'test')).toScrape({ collectors });
});

test('the matcher fails on a chart that is not', () => {
  expect(Testing.chart()).not.toScrape();
  expect(() => expect(Testing.chart()).toScrape()).toThrow(/scrape/);
});
