import { constants } from 'node:buffer';
import { totalmem } from 'node:os';
import type { Profile } from '../../gpu/diffraction/profiles.js';
import { ARRAY_TYPES, valueCount, type ArrayType, type NdArray } from '../common/arrays.js';
import { InputError } from '../common/errors.js';
import { rowBytes } from '../common/frame-source.js';
import { divideUp, MIB, sumOf } from '../common/numbers.js';
import { byteSize } from '../common/text.js';
import { layoutOf } from './profiles/axes.js';
import type { ProfileChoices, ProfileOutput } from './profiles/claim.js';
import type { ProfileInfo, ProfileWriter } from './profiles/writer.js';
import type { Sink, VolumeTarget } from './sink.js';
import type { Column, TableWriter } from './table.js';

const PROFILE_ARRAYS = ['intensity', 'sigma', 'count'] as const;
const FIRST_ROWS = 256;

type DataOf<Type extends ArrayType> = (typeof ARRAY_TYPES)[Type]['prototype'];

function cellBytes<Row>(column: Column<Row>): number {
  return 'bytes' in column ? column.length : 8;
}

function storeCell<Row>(column: Column<Row>, row: Row, target: Buffer, at: number): void {
  if ('number' in column) target.writeDoubleLE(column.number(row), at);
  else if ('integer' in column) target.writeBigInt64LE(column.integer(row), at);
  else target.set(column.bytes(row), at);
}

function columnArray<Row>(column: Column<Row>, cells: Buffer, rows: number): NdArray {
  const data = new Uint8Array(cells.subarray(0, rows * cellBytes(column)));
  if ('bytes' in column) return { data, shape: [rows, column.length] };
  const Numbers = 'number' in column ? Float64Array : BigInt64Array;
  return { data: new Numbers(data.buffer), shape: [rows] };
}

/** Keeps a result as arrays, for a script or a view. */
export class MemorySink implements Sink {
  readonly arrays: Record<string, NdArray> = {};

  /** `memoryMib` is the job's --memory. A job without that option has no other remedy than a file. */
  constructor(
    private readonly memoryMib: number,
    private readonly hasMemoryOption = true,
  ) {}

  /** Refuses an answer that is too large. `size` is such as `would take`. */
  requireRoom(bytes: number, size = 'would take'): void {
    // For a moment, both the device process and its caller hold it.
    const fitting = Math.min(totalmem() / 2, constants.MAX_LENGTH);
    const limit = Math.min(this.memoryMib * MIB, fitting);
    if (bytes <= limit) return;
    const canRaise = this.hasMemoryOption && bytes <= fitting;
    const other = canRaise ? `, or give --memory ${divideUp(bytes, MIB)}` : '';
    throw new InputError(
      `The answer ${size} ${byteSize(bytes)} of memory, and the limit is ${byteSize(limit)}. ` +
        `Write it to a file with --out${other}.`,
    );
  }

  volume(): Promise<VolumeTarget> {
    const fill: VolumeTarget['fill'] = (info, work) => {
      const { frames, height, width, type } = info;
      const sliceBytes = height * rowBytes(info);
      this.requireRoom(frames * sliceBytes);
      const { buffer } = this.add('volume', type, [frames, height, width]);
      return work({
        write(index, bytes): Promise<void> {
          new Uint8Array(buffer, index * sliceBytes, sliceBytes).set(bytes);
          return Promise.resolve();
        },
        close: () => Promise.resolve(),
      });
    };
    return Promise.resolve({ fill });
  }

  profiles({ sum = false, perFrame }: ProfileChoices): Promise<ProfileOutput> {
    if (perFrame) throw new InputError('--per-frame needs --out, for the name of its folder.');
    return Promise.resolve({
      holdsOne: false,
      open: (_, info) => Promise.resolve(this.profileWriter(info, sum)),
    });
  }

  table<Row>(columns: readonly Column<Row>[]): Promise<TableWriter<Row>> {
    const rowBytes = sumOf(columns.map(cellBytes));
    let cells = columns.map(() => Buffer.alloc(0));
    let [count, room] = [0, 0];
    const write = (rows: readonly Row[]): Promise<void> => {
      const needed = count + rows.length;
      this.requireRoom(needed * rowBytes, 'would take at least');
      if (needed > room) {
        room = Math.max(needed, 2 * room, FIRST_ROWS);
        cells = cells.map((old, place) => Buffer.concat([old], room * cellBytes(columns[place])));
      }
      columns.forEach((column, place) => {
        const size = cellBytes(column);
        rows.forEach((row, index) => storeCell(column, row, cells[place], (count + index) * size));
      });
      count = needed;
      return Promise.resolve();
    };
    const finish = (): Promise<void> => {
      columns.forEach((column, place) => {
        this.arrays[column.name] = columnArray(column, cells[place], count);
      });
      return Promise.resolve();
    };
    return Promise.resolve({ write, finish });
  }

  private add<Type extends ArrayType>(name: string, type: Type, shape: number[]): DataOf<Type> {
    const data = new ARRAY_TYPES[type](valueCount(shape));
    this.arrays[name] = { data, shape };
    return data;
  }

  /** The arrays have the shapes and types of a NeXus file's. */
  private profileWriter(info: ProfileInfo, onlySum: boolean): ProfileWriter {
    const { shape, coordinates } = layoutOf(info, onlySum);
    const type = onlySum ? 'float64' : 'float32';
    const valueBytes = ARRAY_TYPES[type].BYTES_PER_ELEMENT;
    this.requireRoom(PROFILE_ARRAYS.length * valueCount(shape) * valueBytes);
    for (const { name, values, along } of coordinates) {
      this.add(
        name,
        'float64',
        along.map((axis) => shape[axis]),
      ).set(values);
    }
    const targets = PROFILE_ARRAYS.map((name) => this.add(name, type, [...shape]));
    const store = (place: number, profile: Profile): Promise<void> => {
      PROFILE_ARRAYS.forEach((name, index) => {
        targets[index].set(profile[name], place * profile[name].length);
      });
      return Promise.resolve();
    };
    return {
      write: (place, profile) => (onlySum ? Promise.resolve() : store(place, profile)),
      finish: (sum) => (onlySum ? store(0, sum) : Promise.resolve()),
    };
  }
}
