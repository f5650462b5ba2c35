/** The error of a failed check. Its text names the constructs, and a stack trace would show only cdk8s and us. */

let latest: Error | undefined;

export function checkFailure(message: string): Error {
  if (!latest) process.on('uncaughtExceptionMonitor', takeOverIfOurs);
  latest = new Error(message);
  latest.stack = `Error: ${message}`;
  return latest;
}

/** Node would put a line of our source and its own version around the text. An app's own handler is left to act. */
function takeOverIfOurs(error: Error): void {
  if (error !== latest || process.listenerCount('uncaughtException')) return;
  process.once('uncaughtException', () => {
    process.exitCode = 1;
    process.stderr.write(`${error.message.trimEnd()}\n`, () => process.exit());
  });
}
