import { main } from './main';

let writeFailed = false;

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, such as `head`, does not change the verdict.
  if (error.code === 'EPIPE') return;
  process.stderr.write(`cdk8s-scrape: the report could not be written: ${error.message}\n`);
  writeFailed = true;
  process.exitCode = 2;
});
// A failure to write to standard error cannot be reported anywhere.
process.stderr.on('error', () => {});

// `process.exit` would cut off output that a pipe has not taken yet.
// With no export, the bundler would take this file for CommonJS, and wrap every module that it imports.
export const finished = main(process.argv.slice(2), process).then((status) => {
  if (!writeFailed) process.exitCode = status;
});
