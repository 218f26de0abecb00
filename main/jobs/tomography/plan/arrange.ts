// Shows stored images as projections with an upright axis.
import { InputError } from '../../../common/errors.js';
import { lengthOf, parseSpan, upTo, type Span } from '../../../common/numbers.js';
import type { FileStack } from '../../../formats/file-stack.js';
import type { FlatSeries } from '../../../formats/scan-parts.js';
import { cutToColumns, flipped, rowsForFrames, transposed } from '../../../formats/stack-views.js';
import type { ScanParams } from '../fields.js';
import type { References } from '../references.js';
import type { Arrangement } from './scan-plan.js';
import type { StoredScan } from './stored-scan.js';

const MIN_WIDTH = 4;

export interface ArrangedScan extends References {
  readonly projections: FileStack;
  /** The detector's columns that it shows. */
  readonly columns: Span;
}

/** What the options and the file say, before any pixel is seen. */
export function statedArrangement(
  { parts, projections }: Pick<StoredScan, 'parts' | 'projections'>,
  { layout, axis = 'vertical', flip }: Pick<ScanParams, 'layout' | 'axis' | 'flip'>,
): Arrangement {
  const isSinogram = parts.isBare && projections.frames === 1;
  const typed = flip && { x: flip.includes('x'), y: flip.includes('y') };
  return {
    layout: layout ?? (isSinogram ? 'sinograms' : 'projections'),
    axis,
    flips: typed ?? parts.flips ?? { x: false, y: false },
  };
}

function upright(images: FileStack, { axis, flips }: Arrangement): FileStack {
  return axis === 'horizontal' ? transposed(flipped(images, flips)) : flipped(images, flips);
}

function laidOut(stack: FileStack, { layout }: Arrangement): FileStack {
  return layout === 'sinograms' ? rowsForFrames(stack) : stack;
}

export function asProjections(stack: FileStack, arrangement: Arrangement): FileStack {
  return upright(laidOut(stack, arrangement), arrangement);
}

/** References beside sinograms may be stored as those are, or as images. */
export function fitted(
  stack: FileStack,
  images: Pick<FileStack, 'width' | 'height'> & { readonly arrangement?: string },
  what: 'darks' | 'flats',
): FileStack {
  const fits = ({ width, height }: FileStack): boolean =>
    width === images.width && height === images.height;
  if (fits(stack)) return stack;
  const mayBeRows = images.height === 1 || images.arrangement?.includes('sinograms');
  if (mayBeRows && fits(rowsForFrames(stack))) return rowsForFrames(stack);
  throw new InputError(
    `The ${what} in ${stack.name} are ${stack.width} x ${stack.height} pixels, ` +
      `but the projections are ${images.width} x ${images.height}.`,
    { field: what },
  );
}

export function arrange(
  stored: StoredScan,
  arrangement: Arrangement,
  { input, columns: typed }: ScanParams,
): ArrangedScan {
  const images = laidOut(stored.projections, arrangement);
  const { frames, width } = upright(images, arrangement);
  const columns = typed === undefined ? upTo(width) : parseSpan(typed, width);
  if (frames < 2) throw new InputError(`${input} holds a single projection.`);
  if (width < MIN_WIDTH) throw new InputError(`${input} is only ${width} pixels wide.`);
  if (columns.end > width || lengthOf(columns) < MIN_WIDTH) {
    throw new InputError(
      `--columns ${typed} must keep at least ${MIN_WIDTH} of the ${width} columns of ${input}.`,
    );
  }
  const shown = (stack: FileStack): FileStack => cutToColumns(upright(stack, arrangement), columns);
  const flatSeries = (series: FlatSeries): FlatSeries => ({
    ...series,
    stack: shown(fitted(series.stack, images, 'flats')),
  });
  const { darks, flats } = stored;
  return {
    projections: shown(images),
    darks: typeof darks === 'object' ? shown(fitted(darks, images, 'darks')) : darks,
    flats: typeof flats === 'number' ? flats : flats.map(flatSeries),
    columns,
  };
}
