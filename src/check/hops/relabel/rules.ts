import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('relabel', {
  'relabel-drops-target':
    'Relabeling drops every target, or leaves the targets without a valid URL, interval or timeout.',
  'collector-dials-itself':
    "A static target, a relabeling rule or `proxyUrl` sends the scrape to the collector's own pod, on a port where nothing listens. An address such as `:9100` gives only a warning if the collector's ports are unknown.",
  'limit-too-low':
    'A limit of the monitor or the collector, such as `targetLimit` or `sampleLimit`, is too low for the targets, their labels or the series of a known program. This is only a warning if the checker has to estimate how much the program exports.',
  'series-name-dropped':
    'Metric relabeling removes `__name__` from a series, which fails the whole scrape. This is a warning if it depends on which series the program exports.',
  'series-name-invalid':
    'Relabeling produces a series or label name that Prometheus refuses, such as an empty name, which fails the whole scrape. This is a warning if it depends on which series the program exports.',
});
