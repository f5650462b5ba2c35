import { endpointPlace } from '../../cluster/jobs';
import { below, type MaybeRemedy, type Remedy } from '../../cluster/remedy';
import { joinHostPort, splitHostPort } from '../../kube/address';
import { type EndpointField, isListed, type JobEndpoint } from '../../prometheus/job';
import { isRecord } from '../../util/collections';
import { differences } from '../../util/json-patch';
import { type Path, showPath, startsWith, valueAt } from '../../util/path';
import type { DiallingScrape, ScrapeContext } from './scrape-context';

/** A kind that lists its targets writes an endpoint only if the endpoint has a target. */
export const SOME_TARGET = { prober: 'prober', targetGroups: [{ targets: ['target'] }] };

/** Gives the endpoint some settings, as its own kind writes them. Undefined if the kind has no fields for them. */
export function setOnEndpoint(
  scrape: ScrapeContext,
  settings: JobEndpoint,
  ...replaced: EndpointField[]
): Remedy | undefined {
  const written = differences(asWritten(scrape, {}), asWritten(scrape, settings));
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

function asWritten({ job, endpoint }: ScrapeContext, settings: JobEndpoint): unknown {
  const { via } = job.discovery;
  const listed = isListed(via) && SOME_TARGET;
  const { spec } = job.kind.write({ discovery: { via }, endpoints: [{ ...listed, ...settings }] });
  const [, list] = endpoint.at;
  if (listed) return list ? valueAt(spec, [list, 0]) : spec;
  return job.kind.storedIn === 'object' ? valueAt(spec, [...job.pathOf('endpoints'), 0]) : spec;
}

/** Changes the host or the port of a listed address or a prober. */
export function setAddress({ dialled }: DiallingScrape, change: { host?: string; port?: number }): MaybeRemedy {
  const { host = dialled.host, port = splitHostPort(dialled.address)?.port } = change;
  const value = port ? joinHostPort(host, port) : host;
  const text = `write ${value} in place of ${dialled.address}`;
  return { text, edits: dialled.isEditable ? [{ at: dialled.at, value }] : [], isRedirection: true };
}

function fieldsOf(path: Path, value: unknown): { path: Path; value: unknown }[] {
  if (!isRecord(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf([...path, key], inner));
}
