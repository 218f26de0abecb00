// The rows that time the window's requests, from sending one to holding its numbers.
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { simulatedGeometry } from '../../../dist/lib/gpu/diffraction/simulate.js';
import { indicesOf, median, upTo } from '../../../dist/lib/main/common/numbers.js';
import { encodeNpy } from '../../../dist/lib/main/formats/npy/npy.js';
import { intensitiesOf, readImage, requireClose } from './checks.js';

/** Requests for each repeat. The first of all opens the files and the device, and is not counted. */
const STEPS = 4;
const CAKE = { bins: 500, azimuthBins: 120 };
/** For files that have just been written to be older than their clock's tick. */
const SETTLING_MS = 100;

/** Gives a line, and the last request's number and reply. */
async function timeSteps(work, repeats, ask) {
  const times = [];
  let reply;
  for (let step = 0; step <= STEPS * repeats; step++) {
    const began = performance.now();
    reply = await ask(step);
    times.push(performance.now() - began);
  }
  const more = `the first: ${Math.round(times[0])}`;
  return {
    line: { work, value: median(times.slice(1)), unit: 'ms', more },
    step: times.length - 1,
    reply,
  };
}

/** The first release's previews are files, which a second request reads. */
function previewer(call, hasArrays) {
  return async (kind, params, name, ending) => {
    const request = { kind, params, view: name };
    if (hasArrays) return (await call('preview', request)).arrays[name].data;
    const { path } = await call('preview', { ...request, ending });
    const file = ending === 'h5' ? `${path}::/entry/data/${name}` : path;
    const source = { role: ending === 'h5' ? 'frames' : 'volume', paths: [file] };
    return (await call('plane', { source, axis: 0, index: 0, view: name })).values;
  };
}

async function measureSlices({ product, inputs, repeats, checks }) {
  const input = await inputs.scan();
  const middle = inputs.sizes.scan / 2;
  const rows = `${middle}:${middle + 1}`;
  const changes = [
    ['A preview after a change of centre', (step) => ({ center: middle + step / 4 })],
    [
      'The same after a change of filter',
      (step) => ({ filter: ['hann', 'ramp', 'parzen'][step % 3] }),
    ],
    [
      'The same binned by 2, as while the centre is dragged',
      (step) => ({ center: middle + step / 4, bin: 2 }),
    ],
  ];
  return product.serve(async (call) => {
    const preview = previewer(call, checks);
    const lines = [];
    for (const [work, changeAt] of changes) {
      const ask = (step) =>
        preview('reconstruct', { input, rows, ...changeAt(step) }, 'volume', 'tif');
      const { line, step, reply } = await timeSteps(work, repeats, ask);
      lines.push(line);
      if (!checks) continue;
      const flags = Object.entries(changeAt(step)).flatMap(([key, value]) => [`--${key}`, value]);
      const out = product.path(`slice-${lines.length}.tif`);
      await product.run('reconstruct', input, '--rows', rows, ...flags, '--out', out);
      requireClose(work, reply, (await readImage(out, 0)).values, 0);
    }
    return lines;
  });
}

/** Each gives the options of a step, and what the CPU needs for the same. */
function diffractionChanges(product, frame, input) {
  const { height, width } = frame;
  const poni = input.replace(/h5$/, 'poni');
  const geometry = simulatedGeometry({ kind: 'powder', height, width });
  const common = { params: { poni }, geometry, frame, bins: 1000 };
  const withBins = (step) => ({ ...common, bins: CAKE.bins - 1 - step });
  const withMask = (step) => {
    const drawn = new Uint8Array(height * width).fill(1, 0, (step + 1) * width);
    const mask = product.path(`mask-${step}.npy`);
    writeFileSync(mask, encodeNpy(drawn, frame));
    const all = drawn.map((flag, pixel) => flag | frame.mask[pixel]);
    return { ...common, params: { poni, mask }, frame: { ...frame, mask: all } };
  };
  const withGeometry = (step) => {
    const moved = { ...geometry, poni1: geometry.poni1 + ((step + 1) * geometry.pixel1) / 8 };
    const path = product.path(`moved-${step}.poni`);
    writeFileSync(path, readFileSync(poni, 'utf8').replace(/^Poni1: .*/m, `Poni1: ${moved.poni1}`));
    return { ...common, params: { poni: path }, geometry: moved };
  };
  return [
    ['A profile and cake after a change of bins', withBins],
    ['The same after a change of mask', withMask],
    ['The same after a change of geometry', withGeometry],
  ];
}

async function measureProfiles({ product, inputs, repeats, checks }) {
  const input = await inputs.shownFrame();
  const changes = diffractionChanges(product, await readImage(input, 0), input);
  return product.serve(async (call) => {
    const preview = previewer(call, checks);
    const lines = [];
    for (const [work, changeAt] of changes) {
      const steps = indicesOf(upTo(STEPS * repeats + 1)).map(changeAt);
      await setTimeout(SETTLING_MS);
      const binningsOf = ({ bins }) => [{ bins }, { ...CAKE, bins: Math.min(bins, CAKE.bins) }];
      const both = (step) =>
        binningsOf(steps[step]).map((binning) => {
          const params = { input: [input], frames: '0:1', ...steps[step].params, ...binning };
          return preview('integrate', params, 'intensity', 'h5');
        });
      const { line, step, reply } = await timeSteps(work, repeats, (at) => Promise.all(both(at)));
      lines.push(line);
      for (const [place, binning] of checks ? binningsOf(steps[step]).entries() : []) {
        const expected = intensitiesOf(steps[step].frame, steps[step].geometry, binning);
        requireClose(work, reply[place], expected, 1e-6);
      }
    }
    return lines;
  });
}

async function measureCuts({ product, inputs, repeats, checks }) {
  const { scan: size } = inputs.sizes;
  const volume = product.path('slices/');
  await product.run('reconstruct', await inputs.scan(), '--method', 'dfi', '--out', volume);
  const source = { role: 'volume', paths: [volume] };
  const indexAt = (step) => Math.floor(size * (0.3 + ((0.37 * step) % 0.4)));
  return product.serve(async (call) => {
    const lines = [];
    for (const [axis, name] of ['XY', 'XZ', 'YZ'].entries()) {
      const ask = (step) => call('plane', { source, axis, index: indexAt(step), view: name });
      // Without a copy, each YZ slice reads the whole volume.
      const { line, step, reply } = await timeSteps(
        `A slice along ${name}`,
        checks ? repeats : 1 / STEPS,
        ask,
      );
      lines.push(line);
      if (!checks) continue;
      const index = indexAt(step);
      const depth = axis === 0 ? index : Math.floor(0.6 * size);
      const { values } = await readImage(volume, depth);
      const rowOf = (image, row) => image.subarray(row * size, (row + 1) * size);
      const expected = [
        values,
        rowOf(values, index),
        values.filter((_, at) => at % size === index),
      ];
      requireClose(name, axis === 0 ? reply.values : rowOf(reply.values, depth), expected[axis], 0);
    }
    return lines;
  });
}

export const windowRows = [
  { name: 'slices', needs: ['scan'], measure: measureSlices },
  { name: 'profiles', needs: ['shownFrame'], measure: measureProfiles },
  { name: 'cuts', needs: ['scan'], measure: measureCuts },
];
