/** Fills in a server's scheme and authentication, where its own settings do not decide them. */

import { posix } from 'node:path';
import { declaredPorts } from '../../../cluster/workloads';
import { sourcesOf } from '../../../kube/containers';
import type { OtherSetting } from '../../../pods/guesses';
import { guessed, known, type Listener } from '../../../pods/listener';
import type { MountedFile, Process } from '../../../pods/process';
import { isSecureByDefault } from '../../../programs/known/catalogue';
import {
  isUsuallyHttps,
  namesMetrics,
  type ServerRole,
  speaksOfMetrics,
  suggestsAuth,
  suggestsTls,
  turnsOn,
} from '../../../programs/setting-names';
import type { Clue, Evidence } from './evidence';

export function withGuards(evidence: Evidence, listener: Listener): Listener {
  const withAuth = evidence.statements.length ? withStatedAuth : withGuessedAuth;
  return withAuth(evidence, withScheme(evidence, listener));
}

/** A setting decides the scheme first, then a probe, the program's defaults, a statement, and an annotation. */
function withScheme(evidence: Evidence, listener: Listener): Listener {
  const { https, port, setting } = listener;
  if (https?.isKnown) return listener;
  const { clues, statements, target, workload } = evidence;
  const probe = clues.find(({ kind }) => kind === 'probe');
  const clue = probe ?? clues.find(({ isSecure }) => !https && isSecure !== undefined);
  const isPlainScrape = target.scheme === 'http';
  const seemsPlain = !(clue?.isSecure ?? https?.value ?? !isPlainScrape);
  const doubt = seemsPlain && !statements.length && tlsDoubt(evidence, listener, !!(probe || https));
  if (doubt) return { ...listener, https: undefined, tlsSign: isPlainScrape ? doubt.against : undefined };
  if (clue) return withSchemeOf(clue, evidence, listener);
  if (https || !isPlainScrape) return listener;
  if (looksSecure(evidence, listener)) return { ...listener, tlsSign: "the port's name or number" };
  if (isSecureByDefault(setting.name)) return listener;
  const assumption = `port ${port} of ${workload.id} is plain HTTP, because nothing in the pod mentions TLS`;
  const assumptions = [...listener.assumptions, assumption];
  return { ...listener, https: guessed(false, 'the lack of any TLS setting'), assumptions };
}

function withSchemeOf({ kind, isSecure = false, name }: Clue, { statements }: Evidence, listener: Listener): Listener {
  const isKnown =
    (kind === 'probe' || kind === 'statement') && statements.every(({ mode }) => (mode !== 'plain') === isSecure);
  // A program that usually needs no token may need one when it does not have its usual scheme.
  const needsToken = isSecure === listener.https?.value || listener.needsToken?.value ? listener.needsToken : undefined;
  return { ...listener, https: { value: isSecure, isKnown, shownBy: name }, needsToken };
}

/** Whether the port's number, or the name of the port or of its setting, suggests HTTPS. */
function looksSecure({ workload, target }: Evidence, { port, setting }: Listener): boolean {
  const declared = declaredPorts(workload).filter(({ containerPort }) => containerPort === port);
  const isNamedSo = [...declared, setting, target.route.servicePort].some((one) => /https|tls/i.test(one?.name ?? ''));
  return isNamedSo || isUsuallyHttps(port);
}

/** Set if a setting suggests TLS. `against` names that setting if it seems to apply to this server. */
function tlsDoubt(evidence: Evidence, listener: Listener, isShownPlain: boolean): { against?: string } | undefined {
  const onPort = tlsOnPort(evidence, listener);
  if (onPort) return { against: onPort.name };
  // The kubelet counts a redirect to HTTPS as a success, so a probe does not outweigh a setting that names the metrics.
  const sign = signsOf(evidence, listener, suggestsTls).find(({ label }) => !isShownPlain || namesMetrics(label));
  return sign && { against: nameIfRelevant(listener, sign) };
}

/** A setting that gives the port and TLS together, as `listen 8080 ssl` and `--https-port=8080` do. */
function tlsOnPort(evidence: Evidence, { process, port }: Listener): Sign | undefined {
  const hasPort = new RegExp(`(^|:)${port}( |$)`);
  return evidence
    .signsIn(process)
    .find(({ label, value }) =>
      value
        .split(',')
        .some((item) => hasPort.test(item) && /(?<![a-z])(https|ssl|tls|secure)(?![a-z])/i.test(`${label} ${item}`)),
    );
}

type Sign = Pick<OtherSetting, 'name' | 'label' | 'file'>;

/** The settings that are on and whose names suggest TLS or authentication, with the relevant ones first. */
function signsOf(evidence: Evidence, listener: Listener, suggests: typeof suggestsTls): Sign[] {
  const role = roleOf(listener);
  const signs = evidence
    .signsIn(listener.process)
    .filter(({ label, value }) => turnsOn(label, value) && suggests(label, role, value));
  return signs.sort((a, b) => Number(!nameIfRelevant(listener, a)) - Number(!nameIfRelevant(listener, b)));
}

function roleOf({ setting, addressName }: Listener): ServerRole {
  return setting.value && speaksOfMetrics(setting.name) ? 'metrics' : (addressName?.server ?? 'main');
}

/**
 * The name of a setting, unless it seems to be for another server: a key in another section of the config file, a
 * variable that is named like a Secret's file, or a flag of a container with another HTTPS port, such as a webhook's.
 * Such a setting leaves the scrape wired, but still keeps us from assuming plain HTTP with no credentials.
 */
function nameIfRelevant(listener: Listener, { name, label, file }: Sign): string | undefined {
  const sectionOf = (key: string) => key.split('.')[0];
  const hasSecurePort = listener.process.container.ports?.some(
    ({ name = '', containerPort = 0 }) =>
      containerPort !== listener.port && (/https|webhook/.test(name) || isUsuallyHttps(containerPort)),
  );
  const isElsewhere = file
    ? sectionOf(name) !== sectionOf(listener.setting.name)
    : hasSecurePort || /^\w+\.(crt|key|pem)$/.test(name);
  return isElsewhere && roleOf(listener) !== 'main' && !namesMetrics(label) ? undefined : name;
}

/** A plain HTTP server is assumed to need no credentials, unless a probe or a setting suggests that it does. */
function withGuessedAuth(evidence: Evidence, listener: Listener): Listener {
  if (listener.needsToken) return listener;
  const { clues, port, workload, target } = evidence;
  const probe = clues.find(({ headers }) => headers?.some((header) => /auth|token|key|cookie/.test(header)));
  const [sign] = signsOf(evidence, listener, suggestsAuth);
  if (probe || sign) return { ...listener, authSign: probe?.name ?? (sign && nameIfRelevant(listener, sign)) };
  // The controllers that have this flag turn on HTTPS and token auth together.
  const { name } = listener.setting;
  if (target.scheme === 'https' && isSecureByDefault(name)) return { ...listener, authSign: name };
  if (listener.https?.value !== false) return listener;
  const assumption = `port ${port} of ${workload.id} needs no credentials, because nothing in the pod mentions authentication`;
  return { ...listener, needsToken: guessed(false), assumptions: [...listener.assumptions, assumption] };
}

function withStatedAuth({ scrape: { job, endpoint }, statements, workload }: Evidence, listener: Listener): Listener {
  const { mode, certificate } = statements[0] ?? {};
  const { process, port, program, obstacle } = listener;
  // A dialect decides whether a token is needed. Any other program's settings can only show that one is needed.
  const lacksDialect = !!program && !program.dialect;
  const isDecided = !lacksDialect || listener.needsToken?.value;
  const needsToken = (isDecided && listener.needsToken) || known(mode === 'token');
  const paths = statements.map(({ path }) => path).join(' and ');
  const assumptions = [`${workload.id} serves metrics on port ${port} at ${paths}, as ${job.source.id} states`];
  if (!needsToken.value && (endpoint.credentials || endpoint.tls?.certificate)) {
    assumptions.push(`${workload.id} accepts the credentials that ${job.source.id} names`);
  }
  return {
    ...listener,
    needsToken,
    acceptsCredentials: true,
    // A statement also confirms that a known program's metrics are on, where no setting says so.
    obstacle: lacksDialect && obstacle?.kind === 'unreadable' ? undefined : obstacle,
    certificate: listener.certificate ?? (certificate ? mountedCertificate(process, certificate) : undefined),
    assumptions: [...listener.assumptions, ...assumptions],
  };
}

/** The `tls.crt` of a Secret, if the container mounts it. */
function mountedCertificate(process: Process, secret: string): MountedFile | undefined {
  for (const { name, mountPath = '', subPath } of process.container.volumeMounts ?? []) {
    const volume = process.workload.spec.volumes?.find((one) => one.name === name);
    const source = volume && sourcesOf(volume).find((one) => one.kind === 'Secret' && one.projection.name === secret);
    const inVolume = source?.projection.items?.find(({ key }) => key === 'tls.crt')?.path ?? 'tls.crt';
    if (!source || (subPath && subPath !== inVolume)) continue;
    const file = process.suppliedFile(subPath ? mountPath : posix.join(mountPath, inVolume));
    if (file) return file;
  }
  return undefined;
}
