/** Fills in a server's scheme and authentication, where its own settings leave them open. */

import { posix } from 'node:path';
import { declaredPorts } from '../../../cluster/workloads';
import { sourcesOf } from '../../../kube/containers';
import { guessed, known, type Listener } from '../../../pods/listener';
import type { MountedFile } from '../../../pods/mounts';
import type { Process } from '../../../pods/process';
import { isSecureByDefault } from '../../../programs/known/catalogue';
import { isUsuallyHttps, speaksOfMetrics, suggestsAuth, suggestsTls } from '../../../programs/setting-names';
import type { Evidence } from './evidence';

export function withGuards(evidence: Evidence, listener: Listener): Listener {
  const { scrape, target } = evidence;
  const isSettled = listener.https?.isKnown && listener.needsToken;
  if (isSettled && !scrape.index.statements.about(scrape.job, target.route.workload, target.port).length)
    return listener;
  return withAuth(evidence, withScheme(evidence, listener));
}

/** A setting comes first, then a probe, the program's defaults, a statement, and an annotation. */
function withScheme(evidence: Evidence, listener: Listener): Listener {
  const { clues, statements, target } = evidence;
  const { https } = listener;
  if (https?.isKnown) return listener;
  const clue =
    clues.find(({ kind }) => kind === 'probe') ??
    (https ? undefined : clues.find(({ isSecure }) => isSecure !== undefined));
  if (clue) {
    const { kind, isSecure = false, name } = clue;
    const isKnown = kind !== 'annotation' && statements.every((statement) => statement.isSecure === isSecure);
    // That a program usually needs no token holds only along with its usual scheme.
    const needsToken = isSecure === https?.value || listener.needsToken?.value ? listener.needsToken : undefined;
    return { ...listener, https: { value: isSecure, isKnown, shownBy: name }, needsToken };
  }
  if (https || target.scheme !== 'http' || looksSecure(evidence, listener)) return listener;
  const guardSign = signOf(evidence, listener, suggestsTls);
  if (guardSign) return { ...listener, guardSign };
  const assumption = `${showServer(listener)} is plain HTTP, as nothing in the pod speaks of TLS`;
  const assumptions = [...listener.assumptions, assumption];
  return { ...listener, https: guessed(false, 'the lack of any TLS setting'), assumptions };
}

function showServer({ port, process }: Listener): string {
  return `port ${port} of ${process.workload.id}`;
}

/** Going by the port's number and its names. */
function looksSecure(evidence: Evidence, { process, port, setting }: Listener): boolean {
  const names = declaredPorts(process.workload).flatMap((one) => (one.containerPort === port && one.name) || []);
  return (
    isUsuallyHttps(port) ||
    isSecureByDefault(setting.name) ||
    [...names, setting.name, evidence.target.route.servicePort?.name].some((name) => /https|tls/i.test(name ?? ''))
  );
}

/** A setting with such a name that is given, and is not turned off. A script that we cannot follow may give one. */
function signOf(evidence: Evidence, { process, setting }: Listener, suggests: typeof suggestsTls): string | undefined {
  const given = evidence.settingsOf(process).filter(({ value }) => !/^(|false|no|off|0|none|public)$/i.test(value));
  const inScript = process.isScript ? process.words.flatMap((word) => word.match(/(?<=\s--?)[\w.-]+/g) ?? []) : [];
  const isDedicated = !!setting.value && speaksOfMetrics(setting.name);
  const isSign = (name: string) => suggests(name, isDedicated);
  return given.find(({ label }) => isSign(label))?.name ?? inScript.find(isSign);
}

function withAuth(evidence: Evidence, listener: Listener): Listener {
  if (evidence.statements.length) return withStatements(evidence, listener);
  if (listener.needsToken || listener.https?.value !== false) return listener;
  const guardSign = evidence.clues.find(({ showsAuth }) => showsAuth)?.name ?? signOf(evidence, listener, suggestsAuth);
  if (guardSign) return { ...listener, guardSign };
  const assumption = `${showServer(listener)} needs no credentials, as nothing in the pod speaks of any`;
  return { ...listener, needsToken: guessed(false), assumptions: [...listener.assumptions, assumption] };
}

function withStatements({ scrape: { job, endpoint }, statements }: Evidence, listener: Listener): Listener {
  const { mode, certificate } = statements[0]?.statement ?? {};
  const { process, port } = listener;
  const paths = statements.map(({ path }) => path);
  // A dialect tells all about tokens. The settings of any other program only tell where one is needed.
  const isCommon = !!listener.program && !listener.program.dialect;
  const isSettled = isCommon ? listener.needsToken?.value : listener.needsToken;
  const needsToken = (isSettled && listener.needsToken) || known(mode === 'token');
  const pods = process.workload.id;
  const assumptions = [`${pods} serves metrics on port ${port} at ${paths.join(' and ')}, as ${job.source.id} states`];
  if (!needsToken.value && (endpoint.credentials || endpoint.tls?.certificate)) {
    assumptions.push(`${pods} accepts the credentials that ${job.source.id} names`);
  }
  return {
    ...listener,
    needsToken,
    acceptsCredentials: true,
    // It also settles whether a known program's metrics are on, where no setting says.
    obstacle: isCommon && listener.obstacle?.kind === 'unreadable' ? undefined : listener.obstacle,
    certificate: listener.certificate ?? (certificate ? mountedCertificate(process, certificate) : undefined),
    assumptions: [...listener.assumptions, ...assumptions],
  };
}

/** The `tls.crt` of a Secret, if the container mounts it. */
function mountedCertificate(process: Process, secret: string): MountedFile | undefined {
  for (const { name, mountPath = '', subPath } of process.container.volumeMounts ?? []) {
    const volume = process.workload.spec.volumes?.find((one) => one.name === name);
    const source = volume && sourcesOf(volume).find((one) => one.kind === 'Secret' && one.projection.name === secret);
    if (!source) continue;
    const inVolume = source.projection.items?.find(({ key }) => key === 'tls.crt')?.path ?? 'tls.crt';
    if (subPath && subPath !== inVolume) continue;
    const file = process.file(subPath ? mountPath : posix.join(mountPath, inVolume));
    if (file.kind === 'stored' || file.kind === 'unseen') return file;
  }
  return undefined;
}
