// The pixels that a CrystFEL geometry file leaves out.
import type { FrameShape, Panel } from '../../../gpu/diffraction/geometry.js';
import { indicesOf, type Span } from '../../common/numbers.js';
import type { Samples } from '../../common/samples.js';
import type { GeomEntries, Section } from './entries.js';
import { spanAt } from './read-geom.js';

const MOST_MASKS = 8;

/** An image of the frames' size, at a place in a file or else in the data file. */
export type ReadImage = (place: string, file: string | undefined) => Promise<Samples>;

type IsBad = (row: number, column: number) => boolean;

function isWithin({ start, end }: Span, place: number): boolean {
  return place >= start && place < end;
}

function regionTest(region: Section, section: Section, panel: Panel): IsBad[] {
  if (region.text('min_x') === undefined) {
    const [rows, columns] = [spanAt(region, 'ss'), spanAt(region, 'fs')];
    const isOwn = (region.text('panel') ?? section.name) === section.name;
    return isOwn
      ? [(row, column): boolean => isWithin(rows, row) && isWithin(columns, column)]
      : [];
  }
  const { origin, row: down, column: right } = panel;
  const pixelsAMetre = section.number('res', 1 / Math.hypot(...right));
  const [x, y] = ['x', 'y'].map((axis) => ({
    start: region.number(`min_${axis}`),
    end: region.number(`max_${axis}`),
  }));
  const along = (axis: number, row: number, column: number): number =>
    -pixelsAMetre * (origin[axis] + (row + 0.5) * down[axis] + (column + 0.5) * right[axis]);
  return [
    (row, column): boolean =>
      isWithin(x, along(1, row, column)) && isWithin(y, along(0, row, column)),
  ];
}

async function maskTests(section: Section, width: number, read: ReadImage): Promise<IsBad[]> {
  const numbered = Array.from({ length: MOST_MASKS }, (_, mask) =>
    ['data', 'file', 'goodbits', 'badbits'].map((key) => `mask${mask}_${key}`),
  );
  const tests: IsBad[] = [];
  for (const keys of [['mask', 'mask_file', 'mask_good', 'mask_bad'], ...numbered]) {
    const place = section.text(keys[0]);
    if (place === undefined) continue;
    const flags = await read(place, section.text(keys[1]));
    const [good, bad] = keys.slice(2).map((key) => section.number(key, 0) | 0);
    tests.push((row, column) => {
      const own = flags[row * width + column];
      return (own & good) !== good || (own & bad) !== 0;
    });
  }
  return tests;
}

/** 1 outside every panel, and in bad panels, edges, regions and masks. `panels` go with the entries'. */
export async function badPixels(
  entries: GeomEntries,
  panels: readonly Panel[],
  { height, width }: FrameShape,
  read: ReadImage,
): Promise<Uint8Array> {
  const mask = new Uint8Array(height * width).fill(1);
  for (const [index, section] of entries.panels.entries()) {
    if (!/^(0|false|)$/i.test(section.text('no_index') ?? '')) continue;
    const panel = panels[index];
    const edge = section.number('mask_edge_pixels', 0);
    const [rows, columns] = [panel.rows, panel.columns].map(({ start, end }) =>
      indicesOf({ start: start + edge, end: Math.max(end - edge, start + edge) }),
    );
    const tests = [
      ...entries.badRegions.flatMap((region) => regionTest(region, section, panel)),
      ...(await maskTests(section, width, read)),
    ];
    for (const row of rows) {
      for (const column of columns) {
        mask[row * width + column] = Number(tests.some((isBad) => isBad(row, column)));
      }
    }
  }
  return mask;
}

/** The values that the first panel flags, as far as a range can say that. */
export function flaggedValues({ panels: [panel] }: GeomEntries): {
  lowest?: number;
  saturation?: number;
  dummy?: [number, number];
} {
  const [lowest, saturation, equal] = ['lessthan', 'morethan', 'equal'].map((test) =>
    panel.text(`flag_${test}`) === undefined ? undefined : panel.number(`flag_${test}`),
  );
  const most = panel.text('max_adu') === undefined ? undefined : panel.number('max_adu');
  return {
    lowest,
    saturation: most === undefined ? saturation : Math.min(most, saturation ?? most),
    dummy: equal === undefined ? undefined : [equal, equal],
  };
}
