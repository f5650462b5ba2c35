/** Fills in a server's scheme and authentication, where its own settings leave them open. */

import { posix } from 'node:path';
import { declaredPorts } from '../../../cluster/workloads';
import { sourcesOf } from '../../../kube/containers';
import { guessed, known, type Listener } from '../../../pods/listener';
import type { MountedFile, Process } from '../../../pods/process';
import { isSecureByDefault } from '../../../programs/known/catalogue';
import { isUsuallyHttps, speaksOfMetrics, suggestsAuth, suggestsTls } from '../../../programs/setting-names';
import type { Evidence } from './evidence';

export function withGuards(evidence: Evidence, listener: Listener): Listener {
  const withAuth = evidence.statements.length ? withStatedAuth : withGuessedAuth;
  return withAuth(evidence, withScheme(evidence, listener));
}

/** A setting decides the scheme first, then a probe, the program's defaults, a statement, and an annotation. */
function withScheme(evidence: Evidence, listener: Listener): Listener {
  const { https, port } = listener;
  if (https?.isKnown) return listener;
  const { clues, statements, target, workload } = evidence;
  const clue =
    clues.find(({ kind }) => kind === 'probe') ?? clues.find(({ isSecure }) => !https && isSecure !== undefined);
  if (clue) {
    const { kind, isSecure = false, name } = clue;
    const isKnown = kind !== 'annotation' && statements.every(({ mode }) => (mode !== 'plain') === isSecure);
    // A program that usually needs no token may need one when it does not have its usual scheme.
    const needsToken = isSecure === https?.value || listener.needsToken?.value ? listener.needsToken : undefined;
    return { ...listener, https: { value: isSecure, isKnown, shownBy: name }, needsToken };
  }
  if (https || target.scheme !== 'http' || looksSecure(evidence, listener)) return listener;
  const guardSign = signOf(evidence, listener, suggestsTls);
  if (guardSign) return { ...listener, guardSign };
  const assumption = `port ${port} of ${workload.id} is plain HTTP, as nothing in the pod speaks of TLS`;
  const assumptions = [...listener.assumptions, assumption];
  return { ...listener, https: guessed(false, 'the lack of any TLS setting'), assumptions };
}

/** Whether the port's number, or the name of the port or of its setting, suggests HTTPS. */
function looksSecure({ workload, target }: Evidence, { port, setting }: Listener): boolean {
  const declared = declaredPorts(workload).filter(({ containerPort }) => containerPort === port);
  const isNamedSo = [...declared, setting, target.route.servicePort].some((one) => /https|tls/i.test(one?.name ?? ''));
  return isNamedSo || isUsuallyHttps(port) || isSecureByDefault(setting.name);
}

/** Finds a setting that is on and whose name suggests a guard. A script that we cannot follow is searched too. */
function signOf(evidence: Evidence, { process, setting }: Listener, suggests: typeof suggestsTls): string | undefined {
  const given = evidence.settingsOf(process).filter(({ value }) => !/^(|false|no|off|0|none|public)$/i.test(value));
  const inScript = process.isScript ? process.words.flatMap((word) => word.match(/(?<=\s--?)[\w.-]+/g) ?? []) : [];
  const isDedicated = !!setting.value && speaksOfMetrics(setting.name);
  const isSign = (name: string) => suggests(name, isDedicated);
  return given.find(({ label }) => isSign(label))?.name ?? inScript.find(isSign);
}

/** A plain HTTP server is taken to need no credentials, unless a probe or a setting suggests that it does. */
function withGuessedAuth(evidence: Evidence, listener: Listener): Listener {
  if (listener.needsToken || listener.https?.value !== false) return listener;
  const { clues, port, workload } = evidence;
  const guardSign = clues.find(({ showsAuth }) => showsAuth)?.name ?? signOf(evidence, listener, suggestsAuth);
  if (guardSign) return { ...listener, guardSign };
  const assumption = `port ${port} of ${workload.id} needs no credentials, as nothing in the pod speaks of any`;
  return { ...listener, needsToken: guessed(false), assumptions: [...listener.assumptions, assumption] };
}

function withStatedAuth({ scrape: { job, endpoint }, statements, workload }: Evidence, listener: Listener): Listener {
  const { mode, certificate } = statements[0] ?? {};
  const { process, port, program, obstacle } = listener;
  // A dialect tells whether a token is needed. The settings of any other program can only tell that one is.
  const lacksDialect = !!program && !program.dialect;
  const isSettled = !lacksDialect || listener.needsToken?.value;
  const needsToken = (isSettled && listener.needsToken) || known(mode === 'token');
  const paths = statements.map(({ path }) => path).join(' and ');
  const assumptions = [`${workload.id} serves metrics on port ${port} at ${paths}, as ${job.source.id} states`];
  if (!needsToken.value && (endpoint.credentials || endpoint.tls?.certificate)) {
    assumptions.push(`${workload.id} accepts the credentials that ${job.source.id} names`);
  }
  return {
    ...listener,
    needsToken,
    acceptsCredentials: true,
    // A statement also settles that a known program's metrics are on, where no setting says so.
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
