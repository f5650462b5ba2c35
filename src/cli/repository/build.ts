/** Builds kustomizations with the user's own Kustomize. */

import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { devNull } from 'node:os';
import { delimiter, isAbsolute, join, sep } from 'node:path';
import type { NotFollowed } from '../../check/results/report';
import { attempt } from '../../util/attempt';
import { Source } from '../../yaml/source';
import { MIB } from '../../yaml/span';
import { MAX_INPUT_BYTES } from '../read/files';
import { faultIn } from '../read/objects';
import { adviceToPipe, gapAt, pathArgument } from './gap';
import { isFile, type Obstacle } from './obstacles';
import type { Member, Tree } from './trees';

const BUILD_SECONDS = 60;

const TOOLS = [
  { name: 'kustomize', verb: 'build' },
  { name: 'kubectl', verb: 'kustomize' },
] as const;

/** A kuberc file could add flags that enable plugins. Git is allowed no protocol, in case a remote base slips through. */
const CONFINEMENT = { KUBECONFIG: devNull, KUBERC: 'off', GIT_ALLOW_PROTOCOL: 'none' };

/** Flux lets a kustomization load any file. We do not pass that flag, but suggest it. */
const REACHES_OUT: Obstacle = {
  cause: 'it loads a file from outside its folder',
  flags: '--load-restrictor LoadRestrictionsNone',
};

/** What a kustomization builds, under the name of its file. Its line numbers do not match that file's. */
export class BuiltSource extends Source {}

export class Builder {
  private readonly tool?: (typeof TOOLS)[number] & { readonly path: string };
  private bytesLeft = MAX_INPUT_BYTES;

  constructor(private readonly env: NodeJS.ProcessEnv) {
    // A relative entry of the PATH would let the repository bring a program of its own.
    const folders = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
    const suffix = process.platform === 'win32' ? '.exe' : '';
    const tools = TOOLS.flatMap((tool) => folders.map((one) => ({ ...tool, path: join(one, tool.name + suffix) })));
    this.tool = tools.find(({ path }) => isFile(path) && attempt(() => accessSync(path, constants.X_OK) ?? true));
  }

  /** Image tags rarely affect a scrape, so a tree that sets only tags is read unbuilt if it cannot be built. */
  isNeededFor({ changesObjects, setsImages, obstacle }: Tree): boolean {
    return changesObjects || (setsImages && !obstacle && !!this.tool);
  }

  build({ file, folder, obstacle, members }: Tree): BuiltSource | NotFollowed {
    if (obstacle) return this.gapOf(folder, obstacle);
    if (!this.tool) return this.gapOf(folder, { cause: 'neither kustomize nor kubectl is on the PATH' });
    // An absolute path cannot be mistaken for a flag or a URL. We discard stderr, because errors may quote a Secret.
    const { status, stdout, error } = spawnSync(this.tool.path, [this.tool.verb, folder], {
      env: { ...this.env, ...CONFINEMENT },
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: BUILD_SECONDS * 1000,
      killSignal: 'SIGKILL',
      maxBuffer: Math.max(this.bytesLeft, 1),
    });
    if (status !== 0 && !error && members.some(reachesOut)) return this.gapOf(folder, REACHES_OUT);
    if (status !== 0 || error) return this.gapOf(folder, { cause: `${this.tool.name} ${failureOf(error)}` });
    this.bytesLeft -= stdout.length;
    const built = new BuiltSource(file, stdout.toString(), '\n');
    return faultIn(built) ? this.gapOf(folder, { cause: 'its output is a template, or cannot be read' }) : built;
  }

  gapOf(folder: string, { cause, flags }: Obstacle): NotFollowed {
    // kubectl has no flag that lets a function run.
    const { name, verb } = (!flags?.includes('--enable-exec') && this.tool) || TOOLS[0];
    const command = [name, verb, flags ?? [], pathArgument(folder)].flat().join(' ');
    return gapAt(folder, `this kustomization is not built, because ${cause}; ${adviceToPipe(command)}`);
  }
}

function reachesOut({ folder, resources, nonManifests }: Member): boolean {
  return [...resources, ...nonManifests].some((path) => !path.startsWith(folder + sep) && isFile(path));
}

function failureOf(error?: NodeJS.ErrnoException): string {
  if (error?.code === 'ETIMEDOUT') return `took more than ${BUILD_SECONDS} seconds`;
  return error?.code === 'ENOBUFS' ? `printed more than the limit of ${MAX_INPUT_BYTES / MIB} MiB` : 'failed';
}
