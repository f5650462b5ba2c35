/** Writes the config file of a program that takes its metrics settings from one. */

import { posix } from 'node:path';
import { Yaml } from 'cdk8s';
import type { Construct } from 'constructs';
import { joinHostPort } from '../../kube/address';
import type { Volume } from '../../kube/core-shapes';
import { deriveName, digest } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import { type Config, configValue, mergeConfig, withConfigValue } from '../../programs/config-files';
import type { ConfigFormat, ConfigTemplate, ServerPair, StartUpNeeds, WebhookPair } from '../../programs/dialect';
import { secretNameOf } from '../endpoints/certificate';
import { emit } from '../objects/emit';
import { misuse, show } from '../props/checks';
import { flagValue } from './command-line';
import type { EndpointRequest, Plan } from './plan';

/** Makes the ConfigMap and adds it to the plan, if the program has a file that we write. */
export function addConfigMap(scope: Construct, plan: Plan, request: EndpointRequest, namespace?: string): void {
  const format = request.settings.flags.dialect.configFile;
  if (!format?.template) return;
  const config = configOf(scope, format, format.template, request);
  const text = Yaml.stringify(config);
  const { mountPath, volumeName } = format.template;
  const subPath = posix.basename(mountPath);
  const name = deriveName(request.name, '-config');
  emit(scope, 'Config', {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace },
    data: { [subPath]: text },
  });
  plan.mounts.push({ volume: { name: volumeName, configMap: { name } }, mountPath, subPath });
  plan.podAnnotations[ANNOTATIONS.configHash] = digest(text).slice(0, 16);
  addKeyPairs(plan, format.startUpNeeds?.(config, (flag) => flagValue(request.container, flag)) ?? {}, request);
}

/** Lays the user's settings over the file of an adopted workload, and the endpoint's over both. */
function configOf(scope: Construct, format: ConfigFormat, template: ConfigTemplate, request: EndpointRequest): Config {
  const { settings, adopted, healthPort } = request;
  const { header, title } = template;
  const given = settings.flags.config ?? {};
  let config = mergeConfig(mergeConfig(header, adopted?.config ?? {}), given);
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

function addKeyPairs(
  plan: Plan,
  { webhookPair, serverPair }: StartUpNeeds,
  { name, settings: { tls } }: EndpointRequest,
) {
  const mount = ({ directory, volumeName }: WebhookPair | ServerPair, source: Volume) =>
    plan.spareMounts.push({ volume: { name: volumeName, ...source }, mountPath: directory });
  // The program fills this Secret once it runs, and then waits for the files.
  if (webhookPair?.isManaged) mount(webhookPair, { secret: { secretName: webhookPair.secretName, optional: true } });
  if (serverPair?.isManaged) mount(serverPair, { emptyDir: {} });
  // A server that makes no pair of its own is lent the metrics certificate, so that it starts.
  else if (serverPair && tls) mount(serverPair, { secret: { secretName: secretNameOf(tls, name) } });
}
