/** Does what a page says, block by block, as a reader would in a folder of their own. */
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../package/projects';
import { CODE_BLOCK, read } from './pages';

/** These commands would reach the cluster of whoever runs the tests. The end-to-end tests run them on their own. */
export function needsCluster(language, block) {
  const commands = { sh: [block], console: block.match(/^\$ .*/gm) }[language] ?? [];
  return commands.some((command) => /--live|kubectl/.test(command));
}

const needsClone = (block) => block.startsWith('npm ci');

export class Reader {
  #installs = new Map();

  /** `source` is what the pages call PACKAGE. */
  constructor(root, source) {
    Object.assign(this, { root, source });
  }

  shell(folder, script) {
    const env = [`HELM_DATA_HOME=${folder}/.helm`, 'KUBECONFIG=/dev/null', 'npm_config_prefer_offline=true'];
    return run(folder, ['env', ...env, 'bash', '-e', '-o', 'pipefail', '-c', `exec 2>&1\n${script}`]);
  }

  /** Pages that install in the same way share one installation. */
  async install(folder, script) {
    if (!this.#installs.has(script)) {
      const original = mkdtempSync(join(this.root, 'installed-'));
      const done = this.shell(original, script.replace('PACKAGE', this.source));
      this.#installs.set(
        script,
        done.then(() => original),
      );
    }
    await run(folder, ['cp', '-al', `${await this.#installs.get(script)}/.`, '.']);
  }

  folderFor(page) {
    const folder = join(this.root, page.replace(/\W/g, '-'));
    mkdirSync(folder);
    return folder;
  }

  /** Gives the text of the page, with what each command of a `console` block really printed. */
  async follow(page, folder) {
    const text = read(page);
    const blocks = [];
    for (const [, language, body] of text.matchAll(CODE_BLOCK)) {
      const result = needsCluster(language, body) ? body : await this.#take(folder, language, body);
      blocks.push(`\`\`\`${language}\n${result ?? body}\`\`\``);
    }
    return text.replace(CODE_BLOCK, () => blocks.shift());
  }

  async #take(folder, language, body) {
    const [, file] = /^(?:\/\/|#) ([\w.-]+\.\w+)\n/.exec(body) ?? [];
    if (file) writeFileSync(join(folder, file), body);
    else if (language === 'ts') addToProgram(join(folder, 'main.ts'), body);
    else if (language === 'console') return this.#transcript(folder, body);
    else if (language === 'sh' && body.includes('PACKAGE')) await this.install(folder, body);
    else if (language === 'sh' && !needsClone(body)) await this.shell(folder, body);
  }

  async #transcript(folder, body) {
    let transcript = '';
    // A command that reports a fault exits with 1, and its output shows that.
    for (const line of body.match(/^\$ .*/gm))
      transcript += `${line}\n${await this.shell(folder, `${line.slice(2)} || [ $? = 1 ]`)}`;
    return transcript;
  }
}

function addToProgram(file, sample) {
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace(/^app\.synth\(\);$/m, (last) => `${sample}\n${last}`),
  );
}
