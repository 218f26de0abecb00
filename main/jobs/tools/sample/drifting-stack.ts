import { translation } from '../../../../gpu/features/fit/matrix.js';
import type { Size } from '../../../../gpu/features/levels.js';
import { exposeScene, makeScene } from '../../../../gpu/features/scene.js';
import { seededRandom } from '../../../common/random.js';
import { viewBytes } from '../../../common/samples.js';
import { volumeTarget } from '../../../outputs/file-sink.js';
import { claimVolume } from '../../../outputs/volume/files.js';
import { stackInfo } from '../../../outputs/volume/stack-info.js';
import type { JobContext } from '../../context.js';
import type { SampleResult } from './schema.js';

/** As shares of the frame's sides. */
const CREEP = { x: 0.03, y: -0.018 };
const JITTER_PIXELS = 0.8;

export interface DriftingStack extends Size {
  readonly frames: number;
  readonly flux: number;
}

type Drift = NonNullable<SampleResult['drift']>;

/** A stage that creeps as it warms, and shakes. */
function driftOf({ frames, width, height }: DriftingStack): Drift {
  const random = seededRandom(frames);
  return Array.from({ length: frames }, (_, frame) => {
    const time = frame / frames;
    const shaken = (pixels: number): number =>
      frame === 0 ? 0 : Number((pixels + JITTER_PIXELS * (random() - 0.5)).toFixed(3));
    return {
      dx: shaken(CREEP.x * width * (1 - Math.exp(-2.5 * time))),
      dy: shaken(CREEP.y * height * Math.sin(2.2 * time)),
    };
  });
}

/** Writes noisy 16-bit frames of a specimen that drifts, and gives the drift. */
export async function writeDriftingStack(
  context: JobContext,
  path: string,
  stack: DriftingStack,
): Promise<Drift> {
  const output = await claimVolume(context.outputs, path);
  const [scene, drift] = [makeScene(stack, 1), driftOf(stack)];
  const record = { input: 'a simulation', ...stack };
  const info = stackInfo({ ...stack, type: 'uint16' }, 'Simulated drift', record);
  await volumeTarget(context.files, output, undefined, context).fill(info, async (writer) => {
    for (const [frame, { dx, dy }] of drift.entries()) {
      context.signal.throwIfAborted();
      const exposure = { flux: stack.flux, seed: frame, move: translation(dx, dy) };
      await writer.write(frame, viewBytes(exposeScene(scene, stack, exposure)));
      context.progress('Simulating', frame + 1, stack.frames);
    }
  });
  return drift;
}
