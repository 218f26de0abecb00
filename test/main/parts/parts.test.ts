// The mechanism by itself, with a job that needs no device: item n becomes n lines of text.
import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { InputError } from '../../../main/common/errors.js';
import { indicesOf, upTo } from '../../../main/common/numbers.js';
import { removeTemporaries } from '../../../main/outputs/leftovers.js';
import { keptParts } from '../../../main/outputs/stores.js';
import { Parts } from '../../../main/parts/parts.js';
import { ShareMade } from '../../../main/parts/splitting.js';
import { shareOut } from '../../../main/queue/helper-pool.js';
import { Attempt } from '../../../main/runner/attempt.js';
import { newPath } from '../../support/files.js';

const ITEMS = 10;
const WHOLE = `n\n${indicesOf(upTo(ITEMS))
  .map((item) => `é${item}\n`.repeat(item))
  .join('')}`;
let input, out, made, notices, choices;
beforeEach(() => {
  [input, out, made, notices, choices] = [newPath('in.dat'), newPath('out.csv'), [], [], 0];
  writeFileSync(input, 'frames');
});

async function run(params = {}, { stopAt, failure, share, delegate, tunings, during, gap } = {}) {
  const cancelling = new AbortController();
  const gpu = { info: { name: 'card', driver: '1', tunings } };
  const attempt = new Attempt(
    { kind: 'spots', params: { input, out, ...params }, share },
    {
      signal: cancelling.signal,
      isRetry: false,
      delegate,
      openGpu: async () => gpu,
      report: (report) => report.type === 'notice' && notices.push(report.text),
    },
  );
  const { context } = attempt;
  try {
    context.addInputs([input]);
    if (gap) context.markPartial(gap);
    const parts = new Parts(context);
    const text = parts.text(await parts.claimFile(out), 'n\n');
    const choice = await parts.decideOnDevice('choice', async () => ++choices);
    const results = [];
    const make = async ({ parts: spans, finish }) => {
      for (const span of spans) {
        await text.write(`é${span.start}\n`.repeat(span.start));
        if (span.start === stopAt) {
          if (!failure) cancelling.abort();
          throw failure ?? cancelling.signal.reason;
        }
        made.push(span.start);
        await finish(span, [span.start, choice, gpu.info.tunings, -0]);
      }
      await during?.();
    };
    await parts.make(
      { stage: 'Making', items: upTo(ITEMS), make },
      (result) => void results.push(result),
    );
    const gaps = attempt.gaps();
    await context.outputs.flush();
    await context.outputs.commit(gaps);
    return results;
  } finally {
    removeTemporaries(attempt.temporaries);
  }
}

const cancelAt = (stopAt, params = {}, more = {}) =>
  expect(run(params, { stopAt, ...more })).rejects.toThrow('aborted');
const left = () => readdirSync(dirname(out)).sort();
const expectWhole = () => expect([left(), readFileSync(out, 'utf8')]).toEqual([['out.csv'], WHOLE]);

test('a job that is cancelled twice makes each part once, with its first decisions and tunings', async () => {
  await cancelAt(3, {}, { tunings: 'first' });
  await cancelAt(7, { resume: true, memory: 5 });
  expect(keptParts(out)).toMatchObject({ finished: 7, total: 10 });
  const results = await run({ resume: true, device: '1' }, { tunings: 'retuned' });
  expect(made).toEqual(indicesOf(upTo(ITEMS)));
  expect(results).toEqual(made.map((item) => [item, 1, 'first', -0]));
  expectWhole();
});

test('without --resume it starts afresh, and so it does with nothing to resume', async () => {
  await cancelAt(3);
  await run();
  rmSync(out);
  await run({ resume: true });
  expect([made.length, choices]).toEqual([23, 3]);
  expect(notices).toEqual([
    expect.stringContaining('without the 3 parts'),
    expect.stringContaining('no finished parts'),
  ]);
  expectWhole();
});

test.each([
  ['--sigmas has changed from not given to 5', () => ({ sigmas: 5 })],
  ['in.dat has changed', () => appendFileSync(input, 'more')],
  ['in.dat has changed', () => utimesSync(input, 5, 5)],
  ['another input', () => writeFileSync((input = newPath('in.dat')), 'frames')],
])('resuming is refused, and the parts stay: %s', async (cause, change) => {
  await cancelAt(3);
  const refusal = await run({ resume: true, ...change() }).catch((error) => error);
  expect([refusal instanceof InputError, refusal.message]).toEqual([
    true,
    expect.stringContaining(cause),
  ]);
  expect(keptParts(out).finished).toBe(3);
});

test('a job that is refused its output does not cost the parts', async () => {
  await cancelAt(3);
  writeFileSync(out, 'theirs');
  await expect(run()).rejects.toThrow('--force');
  await run({ resume: true, force: true });
  expect(made).toHaveLength(ITEMS);
  expectWhole();
});

test.each(['plan', 'output-0', '0-3-of-10.done'])(
  'a damaged %s is never taken for good',
  async (name) => {
    await cancelAt(3);
    const path = join(keptParts(out).folder, name);
    if (name === 'output-0') rmSync(path);
    else writeFileSync(path, 'junk');
    await run({ resume: true });
    expectWhole();
  },
);

test('neither bad input nor a cancel before the first part leaves anything', async () => {
  await cancelAt(0);
  await expect(run({}, { stopAt: 5, failure: new InputError('bad') })).rejects.toThrow('bad');
  expect(left()).toEqual([]);
});

test('helpers make the decision and the parts, in any order, and a failed one is sent again', async () => {
  let stopAt = 5;
  const delegate = async (order) => {
    const shares = shareOut(order.parts, 3).reverse();
    for (const parts of shares) {
      const ending = await run({}, { share: { ...order, parts }, stopAt }).catch((error) => error);
      if (!(ending instanceof ShareMade)) stopAt = undefined;
    }
    return { status: 'failed', error: 'Lost.', badInput: false };
  };
  const results = await run({ slurm: 3 }, { delegate });
  expect([made, choices]).toEqual([[7, 8, 9, 3, 4, 0, 1, 2, 6, 5], 1]);
  expect(results.map(([item]) => item)).toEqual(indicesOf(upTo(ITEMS)));
  expect(notices).toEqual(['Lost. Its work is tried again.']);
  expectWhole();
});

test('a result from incomplete or growing input has a note, until a whole one replaces it', async () => {
  const note = () => readFileSync(`${out}.PARTIAL.txt`, 'utf8');
  await run({}, { gap: 'Frames are missing.' });
  expect(note()).toContain('Frames are missing.');
  await run({ force: true }, { during: () => appendFileSync(input, 'more') });
  expect(note()).toContain(`${input} was still being written`);
  await run(
    { force: true, input: dirname(input) },
    { during: () => writeFileSync(`${input}.dat`, '') },
  );
  expect(note()).toContain(`${dirname(input)} was still being written`);
  await run({ force: true });
  expectWhole();
});

test('parts that were abandoned long ago are cleared by a job in the same folder', async () => {
  const folders = [];
  for (const name of ['old.csv', 'recent.csv']) {
    out = join(dirname(out), name);
    await cancelAt(3);
    folders.push(keptParts(out).folder);
  }
  const longAgo = new Date(Date.now() - 15 * 86_400_000);
  utimesSync(folders[0], longAgo, longAgo);
  out = join(dirname(out), 'out.csv');
  await run();
  expect(folders.map(existsSync)).toEqual([false, true]);
});
