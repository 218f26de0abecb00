// Adds up the pixels that are left out of every frame, and keeps count of why.
import type { FrameShape } from '../../../../gpu/diffraction/geometry.js';
import { addFlags } from '../../../common/flags.js';

export interface Masked {
  readonly reason: string;
  /** Those that no earlier reason covers. */
  readonly pixels: number;
}

export class Masks {
  mask: Uint8Array | undefined;
  readonly reasons: Masked[] = [];

  constructor(private readonly shape: FrameShape) {}

  /** Gives how many pixels that adds. */
  add(reason: string, flags: Uint8Array | undefined): number {
    if (!flags) return 0;
    const mask = (this.mask ??= new Uint8Array(this.shape.height * this.shape.width));
    const pixels = addFlags(mask, flags);
    if (pixels > 0) this.reasons.push({ reason, pixels });
    return pixels;
  }
}
