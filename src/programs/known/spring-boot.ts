/** spring-projects/spring-boot, the actuator's ManagementServerProperties and WebEndpointProperties. */

import { type Given, type MetricsSwitch, onSwitch, type Program, type Server } from '../program';

const WEB = 'management.endpoints.web';

/** The places in which Spring looks for a property. In a variable's name, a dash is dropped or made an underscore. */
function property(name: string): string[] {
  const variable = `$${name.toUpperCase().replaceAll('.', '_')}`;
  return [`--${name}`, `-D${name}`, variable.replaceAll('-', ''), variable.replaceAll('-', '_'), name];
}

const healthProbe = ({ probes }: Given) => probes.find(({ path }) => path?.includes('/actuator/health'));

function metricsPath(given: Given, isSeparate: boolean): string {
  const value = (name: string) => given.value(...property(name));
  const [base, last = 'prometheus'] = [value(`${WEB}.base-path`), value(`${WEB}.path-mapping.prometheus`)];
  // A separate management server does not have the main server's context path.
  const root = isSeparate
    ? value('management.server.base-path')
    : (value('server.servlet.context-path') ?? value('spring.webflux.base-path'));
  const probedRoot = healthProbe(given)?.path?.split('/actuator/health')[0];
  return `/${root ?? probedRoot ?? ''}/${base ?? 'actuator'}/${last}`.replace(/\/+/g, '/');
}

function switchesOf(given: Given): MetricsSwitch[] {
  const [included, excluded] = [property(`${WEB}.exposure.include`), property(`${WEB}.exposure.exclude`)];
  const access = property('management.endpoint.prometheus.access');
  const withPrometheus = `${given.value(...included) ?? 'health'},prometheus`;
  return [
    { names: included, on: /prometheus|\*/i, example: withPrometheus, byDefault: 'on' },
    { names: excluded, on: /^(?!.*(prometheus|\*))/i, example: 'a list without prometheus or *', byDefault: 'on' },
    onSwitch(property('management.prometheus.metrics.export.enabled'), 'on'),
    onSwitch(property('management.endpoint.prometheus.enabled'), 'on'),
    { names: access, on: /^(?!none$)/i, example: 'read-only', byDefault: 'on' },
  ];
}

/** The first three set the default for all endpoints or exporters. The last is the switch of Spring Boot 2. */
const BROAD_SWITCHES = [
  'management.endpoints.enabled-by-default',
  'management.endpoints.access.default',
  'management.defaults.metrics.export.enabled',
  'management.metrics.export.prometheus.enabled',
].flatMap(property);

/** The endpoint needs a library that many applications lack, so it is assumed only if a setting names it. */
function namesPrometheus(given: Given): boolean {
  const settings = [
    'management.prometheus.metrics.export.enabled',
    'management.metrics.export.prometheus.enabled',
    'management.endpoint.prometheus.enabled',
    'management.endpoint.prometheus.access',
    `${WEB}.path-mapping.prometheus`,
  ];
  const exposed = property(`${WEB}.exposure.include`).flatMap((name) => given.values(name));
  return exposed.some((value) => /prometheus/i.test(value)) || given.value(...settings.flatMap(property)) !== undefined;
}

/** Any setting may be hidden in the jar. So the health probe's port is the default, and the server may have TLS. */
function actuator(given: Given): Server {
  const [own, main] = [property('management.server.port'), property('server.port')];
  const mainPort = given.value(...main) ?? '8080';
  const isSeparate = (given.value(...own) ?? mainPort) !== mainPort;
  const hasOwnTls = isSeparate && given.value(...property('management.server.ssl.enabled')) !== undefined;
  return {
    host: property(isSeparate ? 'management.server.address' : 'server.address'),
    port: own,
    defaultAddress: `:${healthProbe(given)?.port ?? mainPort}`,
    paths: [metricsPath(given, isSeparate)],
    switches: switchesOf(given),
    mayLackMetrics: !namesPrometheus(given),
    doubts: [{ names: BROAD_SWITCHES, values: /^(false|none)$/i, effect: 'may have its metrics turned off' }],
    tls: property(hasOwnTls ? 'management.server.ssl.enabled' : 'server.ssl.enabled'),
    mayHaveOtherGuards: true,
  };
}

const CONFIG_LOCATIONS = ['spring.config.location', 'spring.config.additional-location'].flatMap(property);
const SPRING_ONLY = ['management.server.port', `${WEB}.exposure.include`, `${WEB}.base-path`].flatMap(property);

export const springBoot: Program = {
  name: 'a Spring Boot application',
  isSpelt: (given) => !!healthProbe(given) || given.value(...SPRING_ONLY) !== undefined,
  configFile: {
    path: CONFIG_LOCATIONS.filter((name) => /^[-$]/.test(name)),
    fileNames: ['application.properties', 'application.yml', 'application.yaml'],
    overlays: { settings: ['$SPRING_APPLICATION_JSON'], files: /^application-/ },
  },
  servers: (given) => [actuator(given)],
  mayHaveOtherServers: true,
};
