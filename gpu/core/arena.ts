import { roundUp } from '../../main/common/numbers.js';
import { viewBytes } from '../../main/common/samples.js';
import type { FaultWatch } from './faults.js';
import type { TextureShape } from './kernel.js';
import type { Kept, SpareBuffers } from './spares.js';

/** Owns the buffers and textures of one piece of work, and frees them together. */
export class Arena {
  private readonly owned = new Set<GPUBuffer | GPUTexture>();
  private readonly tables = new WeakMap<ArrayBufferView, GPUBuffer>();
  private readonly scratchBuffers = new Map<string, GPUBuffer>();
  private readonly scratchTextures = new Map<string, GPUTextureView>();

  constructor(
    private readonly device: GPUDevice,
    private readonly faults: FaultWatch,
    private readonly spares?: SpareBuffers,
  ) {}

  /** By default a zeroed buffer that kernels can bind and copies can use. */
  buffer(label: string, bytes: number, usage?: GPUBufferUsageFlags): GPUBuffer {
    usage ??= GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const size = Math.max(roundUp(bytes, 16), 16);
    const buffer = this.faults.guard(
      () => this.takeSpare(size, usage) ?? this.device.createBuffer({ label, size, usage }),
    );
    this.owned.add(buffer);
    return buffer;
  }

  /** A buffer that holds `values`, made once for each array. Too slow for bulk data. */
  table(label: string, values: ArrayBufferView): GPUBuffer {
    const known = this.tables.get(values);
    if (known) return known;
    const buffer = this.buffer(label, values.byteLength);
    const padded = new Uint8Array(buffer.size);
    padded.set(viewBytes(values));
    this.faults.guard(() => this.device.queue.writeBuffer(buffer, 0, padded));
    this.tables.set(values, buffer);
    return buffer;
  }

  /** Working space that is kept under its label from one run to the next. */
  scratch(label: string, shape: number | TextureShape): GPUBuffer | GPUTextureView {
    if (typeof shape !== 'number') return this.scratchTexture(label, shape);
    const known = this.scratchBuffers.get(label);
    if (known && known.size >= shape) return known;
    if (known) this.free(known);
    const buffer = this.buffer(label, shape);
    this.scratchBuffers.set(label, buffer);
    return buffer;
  }

  /** The next run gets new working space, with nothing that an earlier one has left. */
  forgetScratch(): void {
    for (const buffer of this.scratchBuffers.values()) this.free(buffer);
    this.scratchBuffers.clear();
    this.scratchTextures.clear();
  }

  free(resource: GPUBuffer | GPUTexture): void {
    resource.destroy();
    this.owned.delete(resource);
  }

  /** Leaves some of its buffers with their contents to later work, which `adopt`s them by their key. */
  keep(kept: Kept): void {
    if (!this.spares?.keep(kept)) return;
    for (const buffer of kept.buffers) this.owned.delete(buffer);
  }

  /** The value that was kept under this key, if any. Its buffers are now this arena's. */
  adopt<Value>(key: readonly unknown[]): Value | undefined {
    const kept = this.spares?.takeKept(key) as Kept<Value> | undefined;
    for (const buffer of kept?.buffers ?? []) this.owned.add(buffer);
    return kept?.value;
  }

  /** After work that has gone well, leaves its buffers to the next. Gives whether that was all it had. */
  handOn(): boolean {
    for (const resource of this.owned) {
      if ('mapState' in resource && this.spares?.offer(resource)) this.owned.delete(resource);
    }
    return this.owned.size === 0;
  }

  dispose(): void {
    for (const resource of this.owned) this.free(resource);
  }

  private takeSpare(size: number, usage: GPUBufferUsageFlags): GPUBuffer | undefined {
    const spare = this.spares?.take(size, usage);
    if (spare && usage & GPUBufferUsage.STORAGE) {
      const encoder = this.device.createCommandEncoder();
      encoder.clearBuffer(spare);
      this.device.queue.submit([encoder.finish()]);
    }
    return spare;
  }

  private scratchTexture(label: string, { format, width, height }: TextureShape): GPUTextureView {
    const key = `${label} ${format} ${width} x ${height}`;
    const known = this.scratchTextures.get(key);
    if (known) return known;
    const view = this.faults.guard(() => {
      const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.STORAGE_BINDING;
      const texture = this.device.createTexture({ label, format, size: [width, height], usage });
      this.owned.add(texture);
      return texture.createView();
    });
    this.scratchTextures.set(key, view);
    return view;
  }
}
