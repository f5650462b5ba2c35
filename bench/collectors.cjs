// Prints the seconds of CPU that it takes to build and synthesize an app with many collectors, with the check on.
// usage, after a build: collectors.cjs SHAPE N
const library = require('../lib');
const { buildApp, CONTROLLERS } = require('./many-collectors.cjs');

const [shape, size] = process.argv.slice(2);
const start = process.cpuUsage();
const app = buildApp(library, shape, Number(size));
app.synthYaml();
const { user, system } = process.cpuUsage(start);

// A fast wrong answer is no result.
const { scrapes } = library.ScrapeCheck.of(app).report();
const up = scrapes.filter(({ verdict }) => verdict === 'up').length;
if (up !== CONTROLLERS * size) throw new Error(`${up} of ${scrapes.length} scrapes are up`);
console.log((user + system) / 1e6);
