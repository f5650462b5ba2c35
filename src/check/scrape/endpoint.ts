import { endpointPlace, type InputJob } from '../../cluster/jobs';
import { below, type Remedy } from '../../cluster/remedy';
import type { EndpointField, JobEndpoint } from '../../prometheus/job';
import { isRecord } from '../../util/collections';
import { differences } from '../../util/json-patch';
import { type Path, showPath, startsWith, valueAt } from '../../util/path';
import type { ScrapeContext } from './scrape-context';

/** Gives the endpoint some settings, as its own kind writes them. Undefined where the kind cannot hold them. */
export function setOnEndpoint(
  scrape: ScrapeContext,
  settings: JobEndpoint,
  ...replaced: EndpointField[]
): Remedy | undefined {
  const written = differences(asWritten(scrape.job, {}), asWritten(scrape.job, settings));
  const fields = written.flatMap(({ path, value }) => fieldsOf(path, value));
  const given = (path: Path) => valueAt(scrape.job.source.body, [...scrape.endpoint.at, ...path]);
  // A parameter's value may be a credential.
  const shown = fields
    .filter(({ path, value }) => given(path) !== value)
    .map(({ path, value }) => (path[0] === 'params' ? showPath(path) : `${showPath(path)}: ${value}`));
  if (!shown.length) return undefined;
  const gone = replaced
    .map((field) => scrape.endpoint.pathOf(field))
    .filter((path) => given(path) !== undefined && !fields.some((field) => startsWith(field.path, path)));
  return {
    text: `set ${shown.join(' and ')}${gone.map((path) => `, in place of ${showPath(path)}`).join('')}`,
    edits: [
      ...replaced.map((field) => ({ at: endpointPlace(scrape, field) })),
      ...fields.map(({ path, value }) => ({ at: below(endpointPlace(scrape), ...path), value })),
    ],
  };
}

function asWritten(job: InputJob, endpoint: JobEndpoint): unknown {
  const { spec } = job.kind.write({ discovery: { via: job.discovery.via }, endpoints: [endpoint] });
  return job.kind.storedIn === 'object' ? valueAt(spec, [...job.pathOf('endpoints'), 0]) : spec;
}

function fieldsOf(path: Path, value: unknown): { path: Path; value: unknown }[] {
  if (!isRecord(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf([...path, key], inner));
}
