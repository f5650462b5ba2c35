import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('relabel', {
  'relabel-drops-target': 'Relabeling drops every target, or leaves it no valid URL, interval or timeout.',
  'collector-dials-itself':
    "An address, relabeling or `proxyUrl` leads to the collector's own pod, and its object shows that nothing listens on that port. Without that proof, an address with no host is a warning.",
  'limit-too-low':
    "A limit that the monitor has or inherits is below the number of targets, the targets' own labels, or the least that a known program exports. It is a warning where it is only below what a Go program usually exports.",
  'series-name-dropped':
    'Metric relabeling leaves a series without `__name__`, which fails the scrape. It is a warning where that depends on what the program exports.',
  'series-name-invalid':
    'Relabeling gives a series or a label a name that Prometheus refuses, such as an empty one, which fails the scrape. It is a warning where that depends on what the program exports.',
});
