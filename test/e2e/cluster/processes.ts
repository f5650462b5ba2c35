import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { final } from './until';

/** Nothing else is passed on, so that no proxy setting or kubeconfig of the user's reaches a program. */
const { PATH } = process.env;

export function run(command, args, { input = '', env = {}, cwd = undefined } = {}) {
  return execFileSync(command, args, {
    input,
    cwd,
    env: { PATH, ...env },
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
  });
}

/** Starts a program that should keep running. */
export function start(name, logFile, [command, ...args]) {
  const output = openSync(logFile, 'a');
  const child = spawn(command, args, { env: { PATH }, stdio: ['ignore', output, output] });
  closeSync(output);
  const exited = once(child, 'exit');
  const log = () => readFileSync(logFile, 'utf8');
  return {
    pid: child.pid,
    log,
    assertRunning() {
      if (child.exitCode !== null || child.signalCode) throw final(`${name} exited:\n${log().slice(-2000)}`);
    },
    async stop() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

export function write(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}
