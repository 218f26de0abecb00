// Random sequences of jobs, cancels, kills, resumes and `clean`, among files with look-alike names.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { beambench } from '../support/command.js';
import { FIRST_PART_FINISHED, startJob, withFault } from '../support/crashes.js';
import { newFolder } from '../support/files.js';
import { oneOf } from '../support/image-files.js';
import { forgetOutputs, queue, succeed } from '../support/jobs.js';
import { contentsOf, JOB_NAMES, jobInParts } from '../support/parts.js';
import { forAll, place } from '../support/properties.js';

const OUTPUTS = [
  'v.tif',
  'v.png',
  'v.h5',
  'slices',
  'p.csv',
  'p',
  's.csv',
  'hits.csv',
  'p.h5',
  'h.csv',
];
/** No two of these have an output in common, and none has folders within its output. */
const JOBS = JOB_NAMES.filter(
  (name) => !['integrate to NeXus', 'spots with a table', 'reconstruct to OME-Zarr'].includes(name),
);

const BYSTANDERS = [
  ...['slice_00001.tif', 'p_00001.dat', 'p_sum.dat', 'v_preview.png', 'slices.old/slice_00000.tif'],
  ...OUTPUTS.flatMap((name) => [
    `${name}.partial`,
    `${name}.PARTIAL.txt`,
    `.${name}.0badc0de.partial`,
    `.${name}.0badc0de.replaced/notes.txt`,
    `.${name}.0badc0de.beambench-lock`,
    `.${name}.0badc0de.beambench-parts/notes.txt`,
  ]),
];
/** For the outputs that are folders. */
const INTRUDERS = ['slices/slice_00099.tif', 'p/p_00099.dat', 'p/logbook_20240131.csv'];

const MOMENTS = [
  { call: 'writeFileSync', path: 'beambench-lock', isAfter: true },
  { call: 'writev', path: 'output-0' },
  { call: 'rename', path: 'plan$' },
  FIRST_PART_FINISHED,
  FIRST_PART_FINISHED,
  { ...FIRST_PART_FINISHED, nth: 2 },
  { call: 'rename', path: 'output-0$' },
  { call: 'link', path: 'output-0$', isAfter: true },
  { call: 'renameSync', path: 'replaced$', isAfter: true },
  { call: 'rm', path: 'replaced$' },
];

const step = fc.record({
  action: oneOf(
    'run',
    'run',
    'cancel',
    'kill',
    'kill',
    'kill',
    'mistype',
    'damage',
    'clean',
    'forget',
    'intrude',
  ),
  isSecondJob: oneOf(false, false, true),
  resume: oneOf(true, true, false),
  force: oneOf(true, true, false),
  moment: oneOf(...MOMENTS),
  victim: oneOf('kill the command', 'kill the device process', 'kill both'),
  place,
});
const sequence = fc.record({
  names: fc.tuple(oneOf(...JOBS), oneOf(...JOBS)),
  steps: fc.array(step, { minLength: 8, maxLength: 8 }),
});

const folder = newFolder();
const at = (name) => join(folder, name);
/** The folders of parts that jobs have made. */
const stores = () =>
  readdirSync(folder).filter((name) => /(?<!0badc0de)\.beambench-parts$/.test(name));

function plant(name) {
  mkdirSync(dirname(at(name)), { recursive: true });
  writeFileSync(at(name), `my ${name}`);
}

function damageParts(choice) {
  const files = stores()
    .flatMap((store) =>
      readdirSync(at(store), { recursive: true }).map((name) => join(folder, store, name)),
    )
    .filter((path) => statSync(path).isFile() && statSync(path).nlink === 1)
    .sort();
  const file = files[(choice >> 1) % files.length];
  if (file && choice % 2) rmSync(file);
  else if (file) truncateSync(file, statSync(file).size >> 1);
}

/** Gives the command's status, if it was left to end by itself. */
async function runJob(job, { action, resume, force, moment, victim }) {
  const words = [...(resume ? ['--resume'] : []), ...(force ? ['--force'] : [])];
  if (action === 'mistype') words.push('--device=H1000');
  const fault = {
    cancel: { ...FIRST_PART_FINISHED, action: 'hang' },
    kill: { ...moment, action: victim },
  }[action];
  const env = fault ? withFault(fault) : {};
  const command = startJob(job, words, { env });
  if (action === 'cancel') {
    const { marker } = JSON.parse(env.TEST_FAULT);
    await expect.poll(() => existsSync(marker) || command.child.exitCode !== null).toBe(true);
    command.child.kill('SIGINT');
  }
  return (await command.ended()).status;
}

test(
  'no bystander changes, and each output is absent or whole',
  { timeout: 3_600_000 },
  async () => {
    const jobs = {};
    const undisturbed = [];
    for (const name of JOBS) {
      const job = (jobs[name] = await jobInParts(name, queue, { folder }));
      // A result names its own options, and so is another with --force.
      await succeed(job.kind, { ...job.params, force: true });
      undisturbed.push(job.contents, contentsOf(folder));
      for (const entry of readdirSync(folder)) rmSync(at(entry), { recursive: true });
    }

    await forAll(10, sequence, async ({ names, steps }) => {
      rmSync(folder, { recursive: true });
      BYSTANDERS.forEach(plant);
      for (const name of readdirSync(folder)) utimesSync(at(name), 1, 1);
      const bystanders = contentsOf(folder);
      const intruders = new Set();

      function check(written = []) {
        const entries = Object.entries(contentsOf(folder));
        const found = Object.fromEntries(
          entries.filter(([name]) => name in bystanders || !name.startsWith('.')),
        );
        expect(found).toMatchObject(bystanders);
        for (const name of intruders) {
          const holder = found[dirname(name)];
          expect(holder).toHaveProperty([basename(name)]);
          delete holder[basename(name)];
          if (Object.keys(holder).length === 0) delete found[dirname(name)];
        }
        const outputs = Object.keys(found).filter((name) => !(name in bystanders));
        expect(outputs).toEqual(expect.arrayContaining(written));
        for (const name of outputs) {
          expect(
            undisturbed.map((contents) => contents[name]),
            name,
          ).toContainEqual(found[name]);
        }
      }

      for (const step of steps) {
        const job = jobs[names[Number(step.isSecondJob)]];
        let status;
        if (step.action === 'clean') expect((await beambench('clean', folder)).status).toBe(0);
        else if (step.action === 'damage') damageParts(step.place);
        else if (step.action === 'forget') forgetOutputs();
        else if (step.action === 'intrude')
          intruders.add(INTRUDERS[step.place % INTRUDERS.length]).forEach(plant);
        else status = await runJob(job, step);
        check(status === 0 ? Object.keys(job.contents) : []);
      }

      // Whatever has happened, the job can be finished, and `clean` leaves nothing else.
      for (const name of intruders) rmSync(at(name));
      for (const name of ['slices', 'p']) {
        if (existsSync(at(name)) && readdirSync(at(name)).length === 0)
          rmSync(at(name), { recursive: true });
      }
      intruders.clear();
      const job = jobs[names[0]];
      expect(await runJob(job, { action: 'run', resume: true, force: true })).toBe(0);
      await beambench('clean', folder);
      check(Object.keys(job.contents));
      expect(
        readdirSync(folder).filter((name) => name.startsWith('.') && !(name in bystanders)),
      ).toEqual([]);
    });
  },
);
