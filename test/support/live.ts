import { readdirSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import h5wasm from 'h5wasm/node';
import { expect, onTestFinished } from 'vitest';
import { seededRandom } from '../../main/common/random.js';
import { start } from './command.js';
import { framesOf } from './diffraction.js';
import { writeTiff } from './files.js';

export const SHAPE = { height: 40, width: 48 };

/** A ring whose radius goes by the number, over noisy counts. A hit has twelve spots too. */
export function frameNumbered(number, { isHit = false, shape = SHAPE } = {}) {
  const random = seededRandom(number + 1);
  return framesOf(Uint16Array, 1, shape, (_, row, column) => {
    const radius = Math.hypot(row - shape.height / 2, column - shape.width / 2);
    const mean = 100 + 60 * Math.exp(-((radius - 10 - 4 * Math.sin(number / 9)) ** 2) / 8);
    const isSpot = isHit && row % 12 >= 10 && column % 11 >= 9 && row < 37 && column < 45;
    return Math.round(mean + Math.sqrt(12 * mean) * (random() - 0.5)) + (isSpot ? 3000 : 0);
  });
}

/** Under a hidden name first, so that no test depends on what a watch sees meanwhile. */
export function arrive(path, write) {
  const hidden = join(dirname(path), `.${basename(path)}`);
  write(hidden);
  renameSync(hidden, path);
  return path;
}

export function writeFrame(path, values, { height, width } = SHAPE) {
  const shape = [values.length / (height * width), height, width];
  return arrive(path, (hidden) => writeTiff(hidden, values, shape));
}

export const namesIn = (folder) => readdirSync(folder).filter((name) => !name.startsWith('.'));
export const textOf = (...path) => readFileSync(join(...path), 'utf8');

/** Runs a watch over what is in a folder, to its end. */
export async function watchOnce(folder, ...words) {
  const args = ['watch', folder, ...words, '--settle', 0, '--until-idle', 0, '--json'];
  const { status, stdout, stderr } = await start(args).done;
  return { status, stderr, ...(stdout && JSON.parse(stdout)) };
}

/** Starts a watch, which ends with the test at the latest. */
export function startWatch(folder, ...words) {
  const watch = start(['watch', folder, ...words, '--json']);
  onTestFinished(async () => {
    watch.child.kill('SIGKILL');
    await watch.done;
  });
  return {
    ...watch,
    says: (pattern) => expect.poll(() => watch.output.stderr).toMatch(pattern),
    async stop() {
      watch.child.kill('SIGINT');
      const { status, stdout, stderr } = await watch.done;
      return { status, stderr, ...JSON.parse(stdout) };
    },
  };
}

/** An HDF5 file that stays open in SWMR mode, and to which frames can be added. */
export function openSwmr(path, { height, width } = SHAPE) {
  const file = new h5wasm.File(path, 'w', { libver: 'v110' });
  const dataset = file
    .create_group('entry')
    .create_group('data')
    .create_dataset({
      name: 'data',
      data: frameNumbered(0),
      shape: [1, height, width],
      maxshape: [null, height, width],
      chunks: [1, height, width],
    });
  file.start_swmr_write();
  let frames = 1;
  const put = (place, values) => {
    dataset.write_slice([[place, place + 1], [], []], values);
    file.flush();
  };
  return {
    put,
    growTo(count) {
      for (; frames < count; frames++) {
        dataset.resize([frames + 1, height, width]);
        put(frames, frameNumbered(frames));
      }
    },
    close: () => file.close(),
  };
}
