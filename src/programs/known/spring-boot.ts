/** spring-projects/spring-boot, the actuator's ManagementServerProperties and WebEndpointProperties. */

import { booleanSwitch, type Given, type MetricsSwitch, type Program, type Server } from '../program';

const WEB = 'management.endpoints.web';

/** In a variable's name, a dash is dropped or made an underscore. */
function property(name: string): string[] {
  const variable = `$${name.toUpperCase().replaceAll('.', '_')}`;
  return [`--${name}`, `-D${name}`, variable.replaceAll('-', ''), variable.replaceAll('-', '_'), name];
}

const healthProbe = ({ probes }: Given) => probes.find(({ path }) => path?.includes('/actuator/health'));

function metricsPath(given: Given, isSeparate: boolean): string {
  const value = (name: string) => given.value(...property(name));
  const [base, last = 'prometheus'] = [value(`${WEB}.base-path`), value(`${WEB}.path-mapping.prometheus`)];
  // A server of its own has no context path.
  const root = isSeparate
    ? value('management.server.base-path')
    : (value('server.servlet.context-path') ?? value('spring.webflux.base-path'));
  const probedRoot = healthProbe(given)?.path?.split('/actuator/health')[0];
  return `/${root ?? probedRoot ?? ''}/${base ?? 'actuator'}/${last}`.replace(/\/+/g, '/');
}

function switchesOf(given: Given): MetricsSwitch[] {
  const [included, excluded] = [property(`${WEB}.exposure.include`), property(`${WEB}.exposure.exclude`)];
  return [
    {
      names: included,
      on: /prometheus|\*/i,
      example: `${given.value(...included) ?? 'health'},prometheus`,
      byDefault: 'on',
    },
    { names: excluded, on: /^(?!.*(prometheus|\*))/i, example: 'a list without prometheus or *', byDefault: 'on' },
    booleanSwitch(property('management.prometheus.metrics.export.enabled'), 'on'),
    booleanSwitch(property('management.endpoint.prometheus.enabled'), 'on'),
    {
      names: property('management.endpoint.prometheus.access'),
      on: /^(?!none$)/i,
      example: 'read-only',
      byDefault: 'on',
    },
  ];
}

/** Any setting may be inside the jar. So the probes count where the manifest is silent, and TLS is left open. */
function actuator(given: Given): Server[] {
  const [own, main] = [property('management.server.port'), property('server.port')];
  const mainPort = given.value(...main) ?? '8080';
  const isSeparate = (given.value(...own) ?? mainPort) !== mainPort;
  const hasOwnTls = isSeparate && given.value(...property('management.server.ssl.enabled')) !== undefined;
  const server = {
    host: property(isSeparate ? 'management.server.address' : 'server.address'),
    port: own,
    defaultAddress: `:${healthProbe(given)?.port ?? mainPort}`,
    paths: [metricsPath(given, isSeparate)],
    switches: switchesOf(given),
    tls: property(hasOwnTls ? 'management.server.ssl.enabled' : 'server.ssl.enabled'),
    mayHaveOtherGuards: true,
  } satisfies Server;
  return [server];
}

const TELLING = ['management.server.port', `${WEB}.exposure.include`, `${WEB}.base-path`].flatMap(property);

export const springBoot: Program = {
  name: 'a Spring Boot application',
  isSpelt: (given) => !!healthProbe(given) || given.value(...TELLING) !== undefined,
  configFile: {
    path: [...property('spring.config.location'), ...property('spring.config.additional-location')].filter((name) =>
      /^[-$]/.test(name),
    ),
    fileNames: ['application.properties', 'application.yml', 'application.yaml'],
    overlays: { settings: ['$SPRING_APPLICATION_JSON'], files: /^application-/ },
  },
  servers: actuator,
  mayHaveOtherServers: true,
};
