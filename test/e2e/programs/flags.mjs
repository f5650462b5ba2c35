const TRUE = /^(1|t|T|true|TRUE|True)$/;
const FALSE = /^(0|f|F|false|FALSE|False)$/;

/** A real program exits on any flag that it lacks. A stand-in knows only the flags that bear on metrics. */
const ABOUT_METRICS = /^(metrics|tls|secure|bind|authentication|authorization)/;

function parse(args, defaults, isGo) {
  const flags = { ...defaults };
  for (let i = 0; i < args.length; i++) {
    const [, dashes, name, given] = /^(--?)([^-=][^=]*)(?:=(.*))?$/s.exec(args[i]) ?? [];
    // Go's flag package stops at the first word that is not a flag; pflag passes over it.
    if (args[i] === '--' || (!name && isGo)) break;
    // The pflag programs here refuse such a word. Only a boolean that we know shows it to be no value.
    if (!name && args[i - 1] === '--leader-elect') throw new Error(`this command takes no arguments, got ${args[i]}`);
    if (!name) continue;
    if (!(name in defaults) || (dashes === '-' && !isGo)) {
      if (ABOUT_METRICS.test(name)) throw new Error(`flag provided but not defined: ${args[i]}`);
    } else if (typeof defaults[name] !== 'boolean') {
      flags[name] = given ?? args[++i];
    } else if (given === undefined || TRUE.test(given) || FALSE.test(given)) {
      flags[name] = !FALSE.test(given);
    } else {
      throw new Error(`invalid boolean value in ${args[i]}`);
    }
  }
  return flags;
}

export const goFlags = (args, defaults) => parse(args, defaults, true);
export const pflags = (args, defaults) => parse(args, defaults, false);
