import { took, wrote, type Facts } from '../../report.js';
import type { DemoResult } from './schema.js';

export function report(
  { shape, center, trueCenter, error, powder }: DemoResult,
  facts: Facts,
): string[] {
  return [
    `Simulated a noisy scan with darks and flats, and reconstructed ${shape.join(' x ')} voxels`,
    `Centre ${center}, found automatically; the true one is ${trueCenter}`,
    `Error against the phantom: ${(100 * error).toFixed(1)}% (relative L2)`,
    `Simulated a powder sweep, and integrated its ${powder.frames} frames`,
    `First ring at q = ${powder.ring.toFixed(2)} /nm; the lattice puts it at ${powder.trueRing.toFixed(2)}`,
    ...wrote(facts),
    took(facts),
  ];
}
