// Puts what has been read into words.
import type { Axes } from '../../../formats/axes.js';
import type { FileStack } from '../../../formats/file-stack.js';
import type { Fact } from './schema.js';

const AXIS_NAMES = ['frame spacing', 'row spacing', 'column spacing'];

export function figure(value: number): string {
  return String(Number(value.toPrecision(7)));
}

/** No fact, if there is no value. */
export function read(name: string, value: string | 0 | false | undefined, source: string): Fact[] {
  return value ? [{ name, value, origin: 'read', source }] : [];
}

export function imageFacts({ name, frames, height, width, type }: FileStack, what: string): Fact[] {
  return [
    ...read('shape', `${frames} x ${height} x ${width} (${what}, rows, columns)`, name),
    ...read('type', type, type === 'float32' ? `${name}, or converted from 16 or 64 bits` : name),
  ];
}

export function axisFacts(axes: Axes): Fact[] {
  return axes.flatMap((spacing, axis): Fact[] => {
    if (!spacing) return [];
    const { step, unit, source, isDefault } = spacing;
    const origin = isDefault ? 'assumed' : 'read';
    return [{ name: AXIS_NAMES[axis], value: `${step} ${unit}`, origin, source }];
  });
}

export function wavelengthFacts(metres: number | undefined, source: string): Fact[] {
  return read('wavelength', metres && `${figure(1e10 * metres)} Å`, source);
}
