import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('relabel', {
  'relabel-drops-target': 'Relabeling drops every target, or leaves it no valid URL, interval or timeout.',
  'limit-too-low':
    "A limit that the monitor has or inherits is below the number of targets, the targets' own labels, or what any Go program exports. The last is a warning for a program that is not known.",
  'series-name-dropped': 'Metric relabeling deletes `__name__`, which fails every scrape.',
});
