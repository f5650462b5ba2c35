import { posix } from 'node:path';
import { configDocuments, flatSettingsOf } from '../programs/config-files';
import { hasKubeconfig, type Invocation } from '../programs/dialect';
import { WEB_CONFIG } from '../programs/known/exporters';
import type { Names, Server } from '../programs/program';
import { gather, isRecord } from '../util/collections';
import { isKnown } from '../util/placeholder';
import { type Demand, exits, type Listener } from './listener';
import type { MountedFile } from './mounts';
import type { Process, Setting } from './process';
import type { GivenSettings, KnownProcess } from './running-programs';

/** Whether a common program serves HTTPS, and what it asks of a client. */

type Guards = Pick<
  Listener,
  'isSecure' | 'schemeShownBy' | 'restsOnDefaults' | 'needsToken' | 'certificate' | 'demands' | 'doubt'
>;

const isOn = ({ value }: Setting) => !/^(|false|0|no|off)$/i.test(value);

/** `scheme` is that of the server's address, if that is a URL. */
export function guardsOf(given: GivenSettings, server: Server, scheme: string | undefined): Guards {
  const onIn = (names: Names | undefined) => given.all(names).slice(-1).find(isOn);
  const webConfig = onIn(server.webConfig);
  const guards = webConfig ? fromWebConfig(given.process, webConfig) : fromSettings(given, server, scheme);
  const { ownSecret } = server;
  const demands: [Demand['kind'], string | undefined][] = [
    ['certificate', guards.isSecure ? onIn(server.clientCertificate)?.name : undefined],
    ['password', onIn(server.password)?.name],
    ['secret', ownSecret === true ? "the program's defaults" : onIn(ownSecret)?.name],
  ];
  return {
    ...guards,
    needsToken: onIn(server.token) ? true : guards.needsToken,
    demands: [...(guards.demands ?? []), ...gather(demands, ([kind, by]) => (by ? [{ kind, by }] : undefined))],
  };
}

function fromSettings(given: GivenSettings, server: Server, scheme: string | undefined): Guards {
  const { tls, webConfig, password, token, mayHaveOtherGuards } = server;
  const isOpen = !!mayHaveOtherGuards || [tls, webConfig, password, token].some((names) => given.mayHide(names));
  const needsToken = isOpen ? undefined : false;
  const setting = given.last(tls);
  if (!scheme && !setting) return isOpen ? {} : { isSecure: false, restsOnDefaults: true, needsToken };
  if (setting && !isKnown(setting.value)) return { needsToken };
  const isSecure = setting ? isOn(setting) : scheme === 'https';
  const certificate = isSecure ? certificateAt(given.process, given.last(server.certificateFile)?.value) : undefined;
  return { isSecure, schemeShownBy: setting?.name ?? 'its listen URL', needsToken, certificate };
}

/** The file is often in a Secret. Only which keys it has reaches a message, and no value does. */
function fromWebConfig(process: Process, setting: Setting): Guards {
  const { name, value: path } = setting;
  const file = process.file(path);
  if (file.kind === 'missing' && isKnown(path)) {
    return {
      doubt: exits(process, setting, `the volume has no file ${path}`, `correct ${name}, or add the file`).outcome,
    };
  }
  const text = file.kind === 'stored' ? file.store.text(file.key) : undefined;
  const isEmpty = !text?.replace(/#.*/g, '').trim();
  if (text === undefined || !(isEmpty || isRecord(configDocuments(text)[0]))) return {};
  const settings = flatSettingsOf(text).filter(([, value]) => value);
  const valueAt = (key: string) => settings.find(([one]) => one === key)?.[1];
  const has = (pattern: RegExp) => settings.some(([key]) => pattern.test(key));
  const by = `the file of ${name}`;
  const demands: Demand[] = [];
  if (WEB_CONFIG.demandsCertificate.test(valueAt(WEB_CONFIG.clientAuth) ?? ''))
    demands.push({ kind: 'certificate', by });
  if (has(WEB_CONFIG.user)) demands.push({ kind: 'password', by });
  // The toolkit takes a relative path to start beside the file.
  const certificateFile = valueAt(WEB_CONFIG.certificateFile)?.replace(/^(?!\/)/, () => `${posix.dirname(path)}/`);
  const certificate = certificateAt(process, certificateFile);
  return { isSecure: has(WEB_CONFIG.tls), schemeShownBy: by, needsToken: false, certificate, demands };
}

/** None of these programs signs its own certificate, so one that no volume supplies is in the image. */
function certificateAt(process: Process, path: string | undefined): MountedFile | undefined {
  const file = path ? process.file(path) : undefined;
  return file?.kind === 'stored' || file?.kind === 'unseen' ? file : undefined;
}

/** Whether a known program serves HTTPS, and whom it lets in. */

export function modeOf(known: KnownProcess, port: number): Pick<Listener, 'isSecure' | 'needsToken'> {
  if (mayHaveOtherDefault(known, port)) return {};
  const { program, statement } = known;
  const { secure, insecure, auth } = program.flags;
  const usual = program.isDescribedByAnnotation ? statement?.mode : program.modes[0];
  const isUsuallySecure = usual ? usual !== 'plain' : undefined;
  const isSecure = known.booleanFlag(secure) ?? (known.booleanFlag(insecure) ? false : isUsuallySecure);
  if (!isSecure) return { isSecure, needsToken: isSecure };
  if (auth) return { isSecure, needsToken: known.booleanFlag(auth) ?? false };
  const showsAuth = known.lookalikes.authShownBy?.some((name) => known.flag(name)) ?? true;
  return { isSecure, needsToken: showsAuth && isUsuallySecure ? usual === 'token' : undefined };
}

/** Whether it may be a lookalike with another default mode, which no flag of its own shows. */
function mayHaveOtherDefault({ program, lookalikes, metricsFlags }: KnownProcess, port: number): boolean {
  if ((lookalikes.defaultModePort ?? port) === port) return false;
  return !metricsFlags.some(({ name }) => name === program.flags.secure || name === program.flags.certDir);
}

export function invocationOf(known: KnownProcess, reviewsTokens: boolean): Invocation {
  return {
    reviewsTokens,
    flagValue: (name) => known.flagValue(name),
    variable: (name) => known.process.env().values.get(name),
  };
}

export function accessRulesOf(
  known: KnownProcess,
  invocation: Invocation,
): Pick<Listener, 'isOpen' | 'foreignAuth' | 'isTokenInferred' | 'acceptsClientCertificates'> {
  const { flags, clientCaFlag } = known.program;
  return {
    isOpen: openPathTest(known),
    foreignAuth: foreignAuthOf(known, invocation),
    isTokenInferred: !known.statement && !!flags.secure && !flags.auth,
    acceptsClientCertificates: !clientCaFlag || !!known.flag(clientCaFlag),
  };
}

function openPathTest(known: KnownProcess): Listener['isOpen'] {
  const { flags, openPaths } = known.program;
  if (!openPaths) return undefined;
  const patterns = (!known.flag(flags.openPaths) && openPaths.defaults) || known.listFlag(flags.openPaths);
  return (path) => patterns.some((pattern) => openPaths.syntax.matches(pattern, path));
}

function foreignAuthOf(known: KnownProcess, invocation: Invocation): string | undefined {
  const { process, program } = known;
  if (hasKubeconfig(program, invocation)) {
    return `container ${process.name} reviews tokens through a kubeconfig, which may name another API server`;
  }
  const hasOwnAuth = program.ownAuthFlags?.some((name) => known.flag(name));
  return hasOwnAuth ? `container ${process.name} has authorization settings of its own` : undefined;
}
