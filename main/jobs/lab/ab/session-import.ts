// Takes a session that another machine has exported into this one's history.
import { htmlUnescape } from 'escape-goat';
import * as z from 'zod';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import { InputError } from '../../../common/errors.js';
import { parseJson } from '../../../formats/text/json.js';
import type { History } from '../../../history/history.js';
import { readText } from '../../../io/read-text.js';
import { absolutePath } from '../../../system/paths.js';
import type { AbResult } from './schema.js';
import { SESSION_DATA } from './session-page.js';

const number = z.number();
const figure = number.nullable();
const interval = z.tuple([number, number]).nullable();
const verdict = z.enum(['faster', 'slower', 'same', 'inconclusive']);

const side = z.object({
  label: z.string(),
  sourceHash: z.string(),
  fault: z.string().nullable(),
  tolerance: number,
  error: figure,
  rerun: figure,
  speed: z
    .object({
      minimum: number,
      lowerQuartile: number,
      median: number.positive(),
      upperQuartile: number,
      rate: number,
      bandwidthShare: number.positive(),
      arithmeticShare: number.nonnegative(),
    })
    .nullable(),
  dispatches: z
    .array(
      z.object({
        shader: z.string(),
        entry: z.string(),
        workgroups: number,
        milliseconds: figure,
        workgroupSize: z.array(number).nullable(),
        workgroupBytes: figure,
      }),
    )
    .optional(),
});

const result = z.object({
  kernel: z.string(),
  unit: z.string(),
  conditions: z.record(z.string(), z.union([z.string(), number])),
  verdict: verdict.nullable(),
  ratio: figure,
  interval,
  a: side,
  b: side,
  reference: z.enum(['twin', 'A']),
  outputs: number,
  checked: number,
  between: figure,
  stoppedBy: z.enum(['precision', 'time']).nullable(),
  unsettledBlocks: number.optional(),
  drift: figure,
  ceilings: z
    .object({ bytesPerSecond: number.positive(), operationsPerSecond: number.positive() })
    .nullable(),
  clocks: z
    .object({
      coreMhz: figure,
      highestCoreMhz: figure,
      memoryMhz: figure,
      celsius: figure,
      watts: figure,
      heldDownBy: z.array(z.string()).nullable(),
    })
    .optional(),
  blocks: figure,
  sources: z.object({ a: z.string(), b: z.string() }).optional(),
  points: z
    .array(
      z.object({
        size: number,
        ratio: figure,
        interval,
        verdict: verdict.nullable(),
        milliseconds: z.object({ a: number, b: number }).nullable(),
      }),
    )
    .optional(),
});

const schema = result.extend({
  device: z.looseObject({
    name: z.string(),
    backend: z.string(),
    driver: z.string(),
    software: z.boolean(),
    features: z.array(z.string()),
    limits: z.record(z.string(), number),
  }),
  samples: z.array(
    z.object({
      position: z.int(),
      block: z.int().nonnegative(),
      side: z.enum(['A', 'B']),
      launches: z.int(),
      milliseconds: number.positive(),
    }),
  ),
  host: z.string().optional(),
  startedAt: z.iso.datetime().optional(),
});

async function readSession(path: string): Promise<z.output<typeof schema>> {
  const text = await readText(path);
  const refusal = `${path} is not a session as \`ab\` exports it to .html or .json`;
  const embedded = text.split(SESSION_DATA.start).at(1)?.split(SESSION_DATA.end)[0];
  if (embedded === undefined && !text.trimStart().startsWith('{'))
    throw new InputError(`${refusal}.`);
  const given = parseJson(embedded ? htmlUnescape(embedded) : text, path);
  if (given instanceof Object && 'contenders' in given)
    throw new InputError(
      `${refusal}, but a grid. Compare its winner with \`ab\`, and export that.`,
    );
  const parsed = schema.safeParse(given);
  if (!parsed.success)
    throw new InputError(
      `${refusal}: "${parsed.error.issues[0].path.join('.')}" is missing or damaged.`,
    );
  const { samples, blocks } = parsed.data;
  if (samples.length !== 4 * (blocks ?? 0) || samples.some(({ position }, at) => position !== at))
    throw new InputError(`${refusal}: some of its samples are missing.`);
  return parsed.data;
}

/** A session that the history has already is not taken again. */
export async function importSession(
  history: History,
  file: string,
): Promise<{ run: number; isNew: boolean }> {
  const path = absolutePath(file);
  const { device, samples, host, startedAt, ...figures } = await readSession(path);
  // The run that it was compared with is one of the other history.
  const session: AbResult = { ...figures, against: null };
  const { kernel, a, b, conditions } = session;
  const markOf = (own: AbResult): string =>
    JSON.stringify([
      own.a.sourceHash,
      own.b.sourceHash,
      own.ratio,
      own.between,
      own.a.speed?.median,
    ]);
  const mark = markOf(session);
  const known = await history.matching(
    (run) =>
      run.result !== null &&
      run.device?.name === device.name &&
      markOf(run.result as AbResult) === mark,
    'ab',
    1,
  );
  if (known.length > 0) return { run: known[0].id, isNew: false };

  const parameters = { kernel, a: a.label, b: b.label, size: conditions.size };
  const timings = [{ kernel, conditions, sides: { A: a, B: b }, samples }];
  const undated = startedAt ? '' : ' The file has no date, so this is that of the import.';
  const run = await history.begin('ab', parameters, { host: host ?? 'another machine', startedAt });
  await history.finish(
    run,
    { status: 'done', result: session, outputs: [] },
    {
      device: device as unknown as DeviceInfo,
      inputs: [],
      notices: [`Imported from ${path}.${undated}`],
      kernelTimes: [],
      timings: samples.length > 0 ? timings : [],
      seconds: 0,
    },
  );
  return { run, isNew: true };
}
