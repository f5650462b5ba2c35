/** Writes the config file of a program that takes its metrics settings from one. */

import { posix } from 'node:path';
import { Yaml } from 'cdk8s';
import type { Construct } from 'constructs';
import { joinHostPort } from '../../kube/address';
import { deriveName, digest } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import { type Config, configValue, mergeConfig, withConfigValue } from '../../programs/config-files';
import type { ConfigFormat, ConfigTemplate, StartUpNeeds } from '../../programs/dialect';
import { secretNameOf } from '../endpoints/certificate';
import { emit } from '../objects/emit';
import { misuse, show } from '../props/checks';
import { flagValue } from './command-line';
import type { EndpointRequest, Plan, SpareMount } from './plan';

/** Makes the ConfigMap and adds it to the plan, if the program has a file that we write. */
export function addConfigMap(scope: Construct, plan: Plan, request: EndpointRequest, namespace?: string): void {
  const format = request.settings.flags.dialect.configFile;
  if (!format?.template) return;
  const config = configOf(scope, format, format.template, request);
  const text = Yaml.stringify(config);
  const { mountPath, volumeName } = format.template;
  const file = posix.basename(mountPath);
  const name = deriveName(request.name, '-config');
  const metadata = { name, namespace };
  emit(scope, 'Config', { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { [file]: text } });

  const [main] = plan.containers;
  plan.volumes.push({ name: volumeName, configMap: { name } });
  main.mounts.push({ name: volumeName, mountPath, subPath: file, readOnly: true });
  plan.podAnnotations[ANNOTATIONS.configHash] = digest(text).slice(0, 16);
  const needs = format.startUpNeeds?.(config, (flag) => flagValue(request.container, flag));
  if (needs) main.spareMounts.push(...keyPairMounts(needs, request));
}

/** Lays the user's settings over the inherited file, and the endpoint's over both. */
function configOf(scope: Construct, format: ConfigFormat, template: ConfigTemplate, request: EndpointRequest): Config {
  const { settings, inherited = {}, healthPort } = request;
  const { header, title } = template;
  const given = settings.flags.config ?? {};
  let config = mergeConfig(mergeConfig(header, inherited), given);
  if (!String(config.apiVersion).startsWith(format.ownApiVersionPrefix ?? header.apiVersion)) {
    throw misuse(scope, `config.apiVersion ${show(config.apiVersion)} is not ${title}'s; use ${header.apiVersion}`);
  }
  const setFromProp = (prop: string, key: string, value: string) => {
    const stated = configValue(given, key);
    if (stated !== undefined && stated !== value) {
      throw misuse(scope, `config.${key} is ${show(stated)}, but ${prop} gives ${value}; remove it from config`);
    }
    config = withConfigValue(config, key, value);
  };
  setFromProp('metrics', format.addressKey, joinHostPort(settings.host, settings.port));
  if (healthPort) setFromProp('healthProbes', template.healthKey, `:${healthPort}`);

  const refusal = template.refusal(given, !!settings.tls);
  if (refusal) throw misuse(scope, refusal);
  return template.complete(config, given, !!settings.tls);
}

function* keyPairMounts({ webhookPair, serverPair }: StartUpNeeds, request: EndpointRequest): Generator<SpareMount> {
  if (webhookPair?.isManaged) {
    // The program fills this Secret once it runs, and then waits for the files.
    const secret = { secretName: webhookPair.secretName, optional: true };
    yield { mountPath: webhookPair.directory, volume: { name: webhookPair.volumeName, secret } };
  }
  if (!serverPair) return;
  // A server that makes no pair of its own is lent the metrics certificate, so that it starts.
  const { tls } = request.settings;
  const source = serverPair.isManaged
    ? { emptyDir: {} }
    : tls && { secret: { secretName: secretNameOf(tls, request.name) } };
  if (source) yield { mountPath: serverPair.directory, volume: { name: serverPair.volumeName, ...source } };
}
