// Times whole commands and the window's requests as docs/performance.md gives them, and checks each
// result. Run it after `npm run build`; `--help` has its options.
import { mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { root } from '../project.js';
import { commandRows } from './commands.js';
import { Inputs, SIZES } from './inputs.js';
import { kernelRows } from './kernels.js';
import { labRows } from './lab.js';
import { rayRows } from './rays.js';
import { Product } from './product.js';
import { pythonRows } from './python.js';
import { windowRows } from './window.js';

const ROWS = [...commandRows, ...windowRows, ...kernelRows, ...labRows, ...rayRows, ...pythonRows];

const options = new Command('benchmark')
  .requiredOption('--folder <PATH>', 'for inputs and outputs: 110 GB, best in a memory file system')
  .option('--against <PATH>', 'a built checkout of another release, which is timed once a row')
  .option('--only <NAMES>', `some of ${ROWS.map(({ name }) => name).join(', ')}`)
  .option('--repeats <N>', 'the median is of so many runs', Number, 3)
  .option('--small', 'tiny inputs, to try the script itself')
  .option('--prepare', 'only make the inputs, which are kept in the folder')
  .parse()
  .opts();

const folder = resolve(options.folder);
mkdirSync(folder, { recursive: true });
const own = new Product(root, join(folder, 'own'));
const other = options.against && new Product(resolve(options.against), join(folder, 'other'));
const inputs = new Inputs(folder, SIZES[options.small ? 'small' : 'full'], own);

const usual = ROWS.filter(({ isOnRequest }) => !isOnRequest);
const names = options.only?.split(',') ?? usual.map(({ name }) => name);
const unknown = names.find((name) => !ROWS.some((row) => row.name === name));
if (unknown) throw new Error(`There is no row "${unknown}".`);

function shown(value) {
  return value === undefined ? '' : String(Number(value.toPrecision(3)));
}

/** A row's `measure` gives lines of { work, value, unit }, and throws if `checks` and a result is wrong. */
async function measure(row, product, repeats, checks) {
  try {
    return await row.measure({ product, inputs, repeats, checks });
  } finally {
    rmSync(product.folder, { recursive: true, force: true });
  }
}

async function printRow(row) {
  const lines = await measure(row, own, options.repeats, true);
  const others = other ? await measure(row, other, 1, false) : [];
  for (const { work, value, unit, more = '' } of lines) {
    const theirs = others.find((line) => line.work === work)?.value;
    console.log(`| ${work} | ${shown(value)} | ${shown(theirs)} | ${unit} | ${more} |`);
  }
}

if (!options.prepare) {
  console.log('| Work | This | Other | Unit | |\n| --- | --- | --- | --- | --- |');
}
for (const row of ROWS.filter(({ name }) => names.includes(name))) {
  try {
    for (const input of row.needs) await inputs[input]();
    if (!options.prepare) await printRow(row);
  } catch (error) {
    console.error(`${row.name}: ${error.message}`);
    process.exitCode = 1;
  }
}
