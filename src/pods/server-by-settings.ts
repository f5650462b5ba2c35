/** What the settings of a program with no dialect say about a server: its switches, its paths and its guards. */

import { posix } from 'node:path';
import { configDocuments, flatSettingsOf } from '../programs/config-files';
import type { MetricsSwitch, Names, Server } from '../programs/program';
import { isRecord } from '../util/collections';
import { firstWordOf } from '../util/masking';
import { isKnown } from '../util/placeholder';
import { settingToAdd } from './addresses';
import {
  type Demand,
  exits,
  guessed,
  known,
  type Listener,
  type Obstacle,
  suspected,
  switchedOff,
  unreadable,
} from './listener';
import { modulesOf } from './modules';
import type { Process, Setting } from './process';
import { isOn, mayBeOverridden, serverDoubt } from './program-doubts';
import type { RunningProgram } from './running-program';
import { changeSetting } from './setting-changes';
import { strayWordDoubt } from './start-up';

/** Completes a listener. `scheme` is that of the server's address, if the address is a URL. */
export function serverBySettings(
  running: RunningProgram,
  listener: Listener,
  server: Server,
  scheme?: string,
): Listener {
  const { process, setting, port } = listener;
  const onIn = (names: Names | undefined) => running.all(names).slice(-1).find(isOn);
  const webConfig = onIn(server.webConfig);
  const guards = webConfig ? guardsInWebConfig(process, webConfig) : guardsInSettings(running, server, scheme);
  const demands = [
    ...(guards.demands ?? []),
    ...demand('certificate', guards.https?.value && onIn(server.clientCertificate)?.name),
    ...demand('password', onIn(server.password)?.name),
    ...demand('secret', server.ownSecret === true ? "the program's defaults" : onIn(server.ownSecret)?.name),
  ];
  const obstacles = [
    ...(server.switches ?? []).map((one) => readSwitch(running, one)),
    guards.obstacle,
    strayWordDoubt(process, setting),
    serverDoubt(running, server),
  ];
  return {
    ...listener,
    hasMetricsAlone: !!server.hasMetricsAlone,
    mayLackMetrics: server.mayLackMetrics || mayBeOverridden(running, server, port),
    ...pathsOf(running, server),
    modules: server.modules && modulesOf(running, server.modules),
    ...guards,
    obstacle: obstacles.find((one) => one?.isKnown) ?? obstacles.find(Boolean),
    needsToken: onIn(server.token) ? known(true) : guards.needsToken,
    demands,
  };
}

function demand(kind: Demand['kind'], by: string | false | undefined): Demand[] {
  return by ? [{ kind, by }] : [];
}

function readSwitch(running: RunningProgram, { names, on, example, byDefault }: MetricsSwitch): Obstacle | undefined {
  const { process } = running;
  const uses = running.all(names);
  if (uses.some(({ value }) => on.test(value)) || (!uses.length && byDefault === 'on')) return undefined;
  const setting = uses.at(-1) ?? settingToAdd(running, names);
  const { name, value } = setting;
  const mayBeOn = uses.length ? !isKnown(value) : byDefault === 'unknown' || running.mayHide(names);
  if (mayBeOn) return unreadable(`nothing shows that ${name} turns on the metrics of container ${process.name}`);
  const is = uses.map((use) => firstWordOf(use.value)).join(', ') || 'not set';
  // Some examples only describe a value, and cannot be written into the manifest.
  const remedy = on.test(example) && !example.includes(' ') && changeSetting(process, setting, example);
  const isSure = uses.length > 0 && !running.mayOverride(names);
  return { ...switchedOff(process, setting, is, example), isKnown: isSure, remedy };
}

/** The paths are only guessed, as another release of the program may have more. */
function pathsOf(running: RunningProgram, server: Server): Partial<Listener> {
  const [moved, prefix] = [running.last(server.path), running.last(server.prefix)];
  const isHidden = (!moved && running.mayHide(server.path)) || (!prefix && running.mayHide(server.prefix));
  if (isHidden || (server.paths?.length === 0 && !moved && !prefix)) return {};
  const [first = '/metrics', ...others] = server.paths ?? [];
  const root = prefix?.value.replace(/^\w+:\/\/[^/]*/, '') ?? '';
  const underRoot = (path: string) => posix.join('/', root, path);
  const paths = [moved?.value || first, ...others].map(underRoot);
  if (!paths.every(isKnown)) return {};
  const by = moved?.value ? moved : prefix;
  const isSure = by && !running.mayOverride(server.path) && !running.mayOverride(server.prefix);
  const movedFrom = isSure ? [first, ...others] : undefined;
  return { paths: guessed(paths, by?.name), movedFrom, probePaths: server.probePaths?.map(underRoot) };
}

function guardsInSettings(running: RunningProgram, server: Server, scheme: string | undefined): Partial<Listener> {
  const { tls, webConfig, password, token, certificateFile, mayHaveOtherGuards } = server;
  const mayBeGuarded = mayHaveOtherGuards || [tls, webConfig, password, token].some((names) => running.mayHide(names));
  const needsToken = mayBeGuarded ? undefined : guessed(false);
  const setting = running.last(tls);
  if (!scheme && !setting && server.isSecureByDefault) return { https: guessed(true), needsToken };
  if (!scheme && !setting) return mayBeGuarded ? {} : { https: guessed(false), needsToken };
  if (setting && !isKnown(setting.value)) return { needsToken };
  const isSecure = setting ? isOn(setting) : scheme === 'https';
  const certificate = isSecure ? running.process.suppliedFile(running.last(certificateFile)?.value) : undefined;
  const fact = running.mayOverride(tls) ? guessed : known;
  return { https: fact(isSecure, setting?.name ?? 'its listen URL'), needsToken, certificate };
}

/**
 * Reads a web config file, whose keys are those of prometheus/exporter-toolkit, web/tls_config.go. The file is often in
 * a Secret, so a message may say which keys it has, but never show a value.
 */
function guardsInWebConfig(process: Process, { name, value: path, at }: Setting): Partial<Listener> {
  const file = process.file(path);
  if (file.kind === 'missing' && isKnown(path)) {
    return { obstacle: exits(process, at, `the volume has no file ${path}`, `correct ${name}, or add the file`) };
  }
  const text = file.kind === 'stored' ? file.store.text(file.key) : undefined;
  const isEmpty = !text?.replace(/#.*/g, '').trim();
  if (text === undefined || !(isEmpty || isRecord(configDocuments(text)[0]))) {
    const reason = `the file given by ${name} cannot be read, and may turn on TLS or a login in container ${process.name}`;
    return { obstacle: unreadable(reason) };
  }
  const settings = flatSettingsOf('web.yaml', text).filter(([, value]) => value);
  const valueAt = (key: RegExp) => settings.find(([one]) => key.test(one))?.[1];
  const by = `the file given by ${name}`;
  const defect = isEmpty ? undefined : defectOfWebConfig((key) => !!valueAt(key));
  const obstacle = defect && suspected(exits(process, at, `${by} ${defect.text}`, defect.fix));
  const demands = [
    ...demand('certificate', valueAt(/^tls_server_config\.client_auth_type$/)?.startsWith('Require') && by),
    ...demand('password', valueAt(/^basic_auth_users\./) && by),
  ];
  const https = known(!!valueAt(/^tls_server_config\.(cert|key|client_ca)(_file)?$/), by);
  // The toolkit takes a relative path to start in the directory of the web config file.
  const written = valueAt(/^tls_server_config\.cert_file$/);
  const certificateFile = written && !posix.isAbsolute(written) ? `${posix.dirname(path)}/${written}` : written;
  // None of these programs signs its own certificate, so a certificate that no volume supplies is in the image.
  return { https, needsToken: known(false), certificate: process.suppliedFile(certificateFile), demands, obstacle };
}

/** Why the toolkit refuses a web config file, if it does. `has` checks whether any matching key has a value. */
function defectOfWebConfig(has: (key: RegExp) => boolean): { text: string; fix: string } | undefined {
  if (has(/^(?!(tls_server_config|http_server_config|rate_limit|basic_auth_users)(\.|$))/)) {
    const fix = 'keep only tls_server_config, http_server_config, rate_limit and basic_auth_users';
    return { text: 'has a key that the program does not know', fix };
  }
  const hasTls = (key: string) => has(new RegExp(`^tls_server_config\\.${key}(_file)?$`));
  if (['cert', 'key', 'client_ca', 'client_auth_type'].some(hasTls) && !['cert', 'key'].every(hasTls)) {
    return { text: 'lacks a certificate or its key', fix: 'set both cert_file and key_file' };
  }
  const lacksPolicy = hasTls('client_ca') && !hasTls('client_auth_type');
  return lacksPolicy ? { text: 'has a client CA but no client_auth_type', fix: 'set client_auth_type' } : undefined;
}
