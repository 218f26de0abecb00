import { expect, test } from 'vitest';
import { InputError } from '../../../main/common/errors.js';
import { infoOf } from '../../../main/jobs/fields.js';
import { parseParams } from '../../../main/jobs/kind.js';
import { JOB_KINDS } from '../../../main/jobs/kinds.js';
import { forComparison, forSettings, keysWith, outputsOf } from '../../../main/jobs/roles.js';
import { newPlan, NOT_SETTINGS, SIDE_OUTPUTS } from '../../../main/released/option-lists.js';

const LATER_SIDE_OUTPUTS = ['picture', 'saveShifts', 'report'];

const everyOption = ({ schema }) =>
  Object.fromEntries(Object.keys(schema.shape).map((key) => [key, key]));

test.each(Object.entries(JOB_KINDS))('%s has distinct labels and its side outputs', (_, kind) => {
  const labels = Object.values(kind.schema.shape).map((type) => infoOf(type).label);
  expect(new Set(labels).size).toBe(labels.length);
  expect(keysWith(kind, ['sideOutput'])).toEqual(
    Object.keys(kind.schema.shape).filter((key) =>
      [...SIDE_OUTPUTS, ...LATER_SIDE_OUTPUTS].includes(key),
    ),
  );
});

test("settings files and the plans of parts hold the first release's options", () => {
  const all = everyOption(JOB_KINDS.reconstruct);
  expect(Object.keys(forSettings(JOB_KINDS.reconstruct, all))).toEqual(
    Object.keys(all).filter((key) => ![...NOT_SETTINGS, ...LATER_SIDE_OUTPUTS].includes(key)),
  );
  for (const kind of Object.values(JOB_KINDS).filter(({ schema }) => 'resume' in schema.shape)) {
    expect(forComparison(kind, everyOption(kind))).toEqual(
      newPlan('', everyOption(kind), {}).params,
    );
  }
});

test('the main output comes first, and with --per-frame it is the folder', () => {
  const params = { saveMask: 'm.npy', out: 'run.xye', perFrame: true, mask: 'in.npy' };
  expect(outputsOf(JOB_KINDS.integrate, params)).toEqual(['run', 'm.npy']);
});

test('a command needs its output', () => {
  expect(() => parseParams(JOB_KINDS.align, { input: 'a.tif' })).toThrow('--out is required.');
  expect(() => parseParams(JOB_KINDS.center, { input: 'a.tif', sweep: '1:2' })).toThrow(
    /needs --out/,
  );
});

test.each([
  ['--half-acquisition needs a full turn.', 'halfAcquisition'],
  ['Check it with `beambench center --out`, and give --center.', 'center'],
  ['With --no-log, --darks needs --flats.', 'log'],
  ['/data/a--rows.h5 is empty.', undefined],
])('the error "%s" is about %s', (message, field) => {
  expect(new InputError(message).field).toBe(field);
});
