import { rule } from '../../results/outcome';

export const relabelDropsTarget = rule(
  'relabel-drops-target',
  'relabel',
  'Relabeling drops every target, or leaves it no valid URL, interval or timeout.',
  (v: { text: string }) => [
    `${v.text}, so no target is left`,
    'correct or remove the rule; a regex must match the whole value',
  ],
);

export const limitTooLow = rule(
  'limit-too-low',
  'relabel',
  "A limit that the monitor has or inherits is below the number of targets, the targets' own labels, or what any Go program exports. The last is a warning for a program that is not known.",
  (v: { field: string; limit: string | number; need: string }) => [
    `${v.field} is ${v.limit}, but ${v.need}, and passing a limit fails the whole scrape`,
    `raise ${v.field}`,
  ],
);

export const seriesNameDropped = rule(
  'series-name-dropped',
  'relabel',
  'Metric relabeling deletes `__name__`, which fails every scrape.',
  (v: { rule: string }) => [
    `${v.rule} deletes __name__, and Prometheus fails a scrape that has a series with no name`,
    'change the regex so that __name__ stays',
  ],
);
