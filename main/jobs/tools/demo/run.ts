import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { phantom, trueSlice } from '../../../../gpu/tomo/phantom.js';
import { readSamples } from '../../../common/frame-source.js';
import { indicesOf, relativeError, upTo } from '../../../common/numbers.js';
import { openStack } from '../../../formats/open-stack.js';
import { volumeTarget } from '../../../outputs/file-sink.js';
import { claimVolume } from '../../../outputs/volume/files.js';
import { naming } from '../../../system/file-errors.js';
import type { JobContext } from '../../context.js';
import { parseParams } from '../../kind.js';
import { openScan } from '../../tomography/open-scan.js';
import { chooseAxis } from '../../tomography/plan/chosen-axis.js';
import { reconstructScan } from '../../tomography/reconstruct/volume.js';
import { reconstruct } from '../../tomography/reconstruct/schema.js';
import { writeTomoScan, type SimulatedScan } from '../sample/tomo-scan.js';
import { powderDemo } from './powder.js';
import type { DemoParams, DemoResult } from './schema.js';

/** Small enough to take seconds on a software device. The axis is off the middle. */
const SCAN: SimulatedScan = {
  width: 192,
  rows: 8,
  frames: 300,
  degrees: 180,
  center: 98.8,
  flux: 20_000,
};

async function errorAgainstPhantom(context: JobContext, volumeFile: string): Promise<number> {
  const { width, rows } = SCAN;
  const volume = await readSamples(
    (await openStack(context, [volumeFile])).images,
    upTo(rows),
    upTo(width),
  );
  const bodies = phantom(width, rows);
  const truth = indicesOf(upTo(rows)).flatMap((row) => [
    ...trueSlice(bodies, width, row - (rows - 1) / 2),
  ]);
  const middle = (width - 1) / 2;
  const isScanned = (_: number, voxel: number): boolean =>
    Math.hypot((voxel % width) - middle, (Math.floor(voxel / width) % width) - middle) <= middle;
  return relativeError(Array.from(volume).filter(isScanned), truth.filter(isScanned));
}

export async function run({ out }: DemoParams, context: JobContext): Promise<DemoResult> {
  const { outputs } = context;
  await naming('write', out, mkdir(out, { recursive: true }));
  const scan = await outputs.claimFile(join(out, 'scan.h5'));
  const volume = await claimVolume(outputs, join(out, 'volume.tif'));
  const preview = await outputs.claimFile(join(out, 'slice.png'));
  await writeTomoScan(context, scan, SCAN);

  // The scan has its hidden name until the whole job is done, and is no input of the user's.
  const params = parseParams(reconstruct, { input: scan.name, out: volume.name });
  const own = { ...context, addInputs: (): void => undefined };
  const open = await openScan(own, { ...params, input: scan.temporary });
  const target = volumeTarget(context.files, volume);
  const axis = chooseAxis(open, open.plan, params);
  const { shape, center } = await reconstructScan(context, { open, axis }, params, {
    volume: target,
    preview,
  });
  const error = await errorAgainstPhantom(own, volume.temporary);
  return { shape, trueCenter: SCAN.center, center, error, powder: await powderDemo(context, out) };
}
