// Fails on each import that breaks the layout of src/.
import { importFaults } from './import-rules.mjs';

const faults = importFaults('src');
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
