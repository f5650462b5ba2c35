/** Reads a program that we do not know, from the names of its flags and variables. */
import { isLoopback, joinHostPort, splitHostPort } from '../../kube/address';
import { parseBool } from '../../kube/flags';
import { memoized } from '../../util/collections';
import { ANYTHING } from '../../util/placeholder';
import { type Outcome, SETTLE, unknown } from '../outcome';
import type { ConfigFile } from './config-file';
import { type Reading, readAddress } from './listener';
import type { Process, Setting } from './process';

/** Each pattern is for a name in lower case with no punctuation. */
const ROLE =
  /^(.*?)(metrics?|telemetry|prometheus|monitoring|diagnostics|web(?=listenaddress))(server)?(bind|listen|listening|serve)?(addr|address|port|host)(?:number)?$/;
const TURNS_OFF = /^(?:disable|no)(?:prometheus)?metrics$/;
const TURNS_ON = /^(?:enable(?:prometheus)?metrics|metrics(?:enabled?)?)$/;

const normalize = memoized((name: string) => name.toLowerCase().replace(/[^a-z]/g, ''));
const roleOf = memoized((name: string) => ROLE.exec(normalize(name)));

interface Group {
  /** Whether its name says metrics and nothing else. */
  isNamed: boolean;
  saysListen: boolean;
  isEnv: boolean;
  address?: Setting;
  host?: Setting;
  port?: Setting;
}

/** `taken` lists the flags that a dialect has read. */
export function readSpellings(process: Process, taken: readonly string[], config?: ConfigFile): Reading[] {
  const groups = new Map<string, Group>();
  const consider = (name: string, isEnv: boolean, setting: () => Setting) => {
    const role = roleOf(name);
    if (!role) return;
    const [, prefix, topic = '', server, verb, part = ''] = role;
    const key = `${prefix}${topic.replace(/s$/, '')}`;
    const group = groups.get(key) ?? { isNamed: key === 'metric' && !(server && !verb), saysListen: false, isEnv };
    // Flags win over variables.
    if (isEnv && !group.isEnv) return;
    groups.set(key, {
      ...group,
      saysListen: group.saysListen || !!verb,
      [part === 'addr' ? 'address' : part]: setting(),
    });
  };
  const { flags, end } = process.line;
  for (const flag of flags) {
    if (!taken.includes(flag.name) && (end === undefined || flag.index < end))
      consider(flag.name, false, () => process.setting(flag));
  }
  if (process.container.env || process.container.envFrom) {
    for (const [name, value] of process.env().values) {
      if (value !== ANYTHING && !(taken.length && process.isInArguments(name)))
        consider(name, true, () => ({ name, value, at: process.envPlace(name) }));
    }
  }
  if (config?.address && !groups.has('metric'))
    groups.set('metric', { isNamed: true, saysListen: true, isEnv: false, address: config.address });

  if (!groups.size && !taken.length) addLooseFlags(process, groups);
  if (!groups.size) return [];
  const doubt = doubtOf(process);
  return [...groups.values()].flatMap(
    (group) => read(process, { ...group, isNamed: group.isNamed && !(group.isEnv && taken.length) }, doubt) ?? [],
  );
}

/** Flags such as `--listen-metrics=:8080`, where the value alone shows that something listens. */
function addLooseFlags(process: Process, groups: Map<string, Group>): void {
  for (const flag of process.line.flags) {
    const { name, value = '' } = flag;
    if (!/metric/i.test(name) || process.flag(name) !== flag) continue;
    const field = /^(0\.0\.0\.0|\[::\])?:\d+$/.test(value) ? 'address' : /port$|^metrics$/i.test(name) && 'port';
    if (field) groups.set(name, { isNamed: false, saysListen: false, isEnv: false, [field]: process.setting(flag) });
  }
}

function read(
  process: Process,
  { isNamed, saysListen, address, host, port }: Group,
  doubt?: Outcome,
): Reading | undefined {
  const whole = address && (splitHostPort(address.value) || !port) ? address : undefined;
  const setting = whole ?? port;
  if (!setting?.value) return undefined;
  const hostSetting = whole ? undefined : (host ?? address);
  const text =
    whole || setting.value === '0' || setting.value.includes(':')
      ? setting.value
      : joinHostPort(hostSetting?.value ?? '', setting.value);
  // A bare host or number may be all that this program wants.
  if (text !== '0' && !text.includes(':')) return undefined;
  const result = readAddress(process, setting, text.replace(/^https?:\/\/|\/tcp$/g, ''));
  if (!('port' in result)) return isNamed && !doubt ? result : undefined;
  // Otherwise it may be the address of something that this program connects to.
  if (!isNamed && !saysListen && whole && (isLoopback(result.host) || /[a-z]/i.test(result.host))) return undefined;
  const assumption = `${setting.name} is where container ${process.name} of ${process.workload.id} serves metrics`;
  return {
    listener: {
      process,
      ...result,
      setting,
      hostSetting,
      certainty: isNamed && !doubt ? 'named' : 'hint',
      assumptions: [assumption],
      doubt,
    },
  };
}

function doubtOf(process: Process): Outcome | undefined {
  const { flags, stray } = process.line;
  if (stray !== undefined && flags.some(({ name, index }) => index > stray && roleOf(name))) {
    return unknown(`container ${process.name} may stop reading flags at "${process.words[stray]}"`, SETTLE.dialect);
  }
  const off = flags.find(({ name, value }) => {
    const plain = normalize(name);
    if (plain === 'otelconfig') return value !== 'prometheus';
    return TURNS_OFF.test(plain) ? parseBool(value) === true : TURNS_ON.test(plain) && parseBool(value) === false;
  });
  return off && unknown(`--${off.name} seems to turn off the metrics of container ${process.name}`);
}
