// kubectl runs this file for `kubectl scrape`. It is the command with --live, and with check as its default.
const isCommand = ['check', 'explain', 'fix', 'help'].includes(process.argv[2] ?? '');
process.argv.splice(isCommand ? 3 : 2, 0, ...(isCommand ? [] : ['check']), '--live');
require('./cli');
