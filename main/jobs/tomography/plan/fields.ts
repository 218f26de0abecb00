// The parameters that override what would be inferred of a scan. None has a default.
import * as z from 'zod';
import {
  anyNumber,
  choice,
  field,
  optionalToggle,
  integerBetween,
  isSpan,
  numberBetween,
  optionalPath,
  orArray,
  positiveNumber,
  risingInterval,
  text,
  type Description,
} from '../../fields.js';
import { isFrameList, isProjectionList } from '../../../common/frame-list.js';

type OptionalText = z.ZodOptional<z.ZodType<string>>;

/** In degrees. */
const STEEPEST_TILT = 15;
export const STEEPEST_LEAN = 85;

function span(description: Description): OptionalText {
  const type = text().refine(isSpan, 'must be A:B with A below B').optional();
  return field(type, { value: 'A:B', ...description });
}

function frameList(
  label: string,
  help: string,
  isValid: (list: string) => boolean,
  example: string,
): OptionalText {
  const spelled = (value: unknown): unknown => (typeof value === 'number' ? String(value) : value);
  const type = z.preprocess(spelled, text().refine(isValid, `must be a list such as ${example}`));
  return field(type.optional(), { label, role: 'measurement', help, value: 'LIST' });
}

function datasetPath(label: string, what: string): OptionalText {
  const help = `the HDF5 dataset that holds ${what}`;
  return field(text().optional(), { label, role: 'series', help, value: 'PATH' });
}

export const planFields = {
  projections: span({
    label: 'Projections',
    role: 'series',
    help: 'the projections to use, counted from 0, B left out',
  }),
  exclude: frameList(
    'Exclude',
    'frames to leave out, such as 70:73,90; f0:3 are flats and d1 is a dark',
    isFrameList,
    '70:73,90,f0:3,d1',
  ),
  keep: frameList(
    'Keep',
    'frames to use although they look faulty, or all',
    (list) => list === 'all' || isFrameList(list),
    '70:73,f0 or all',
  ),
  asFlats: frameList('As flats', 'projections that are really flats', isProjectionList, '0:10'),
  asDarks: frameList('As darks', 'projections that are really darks', isProjectionList, '0:10'),
  columns: span({
    label: 'Columns',
    role: 'series',
    help: "the detector columns to use, B left out; the centre still counts from the detector's edge",
    unit: 'unbinned pixels',
  }),
  layout: field(choice(['projections', 'sinograms']).optional(), {
    label: 'Layout',
    role: 'series',
    help: 'what each stored image is; by default inferred',
    value: 'projections|sinograms',
  }),
  axis: field(choice(['vertical', 'horizontal']).optional(), {
    label: 'Axis',
    role: 'series',
    help: 'how the rotation axis lies in the stored projections; by default inferred',
    value: 'vertical|horizontal',
  }),
  flip: field(choice(['none', 'x', 'y', 'xy']).optional(), {
    label: 'Flip',
    role: 'series',
    help: 'mirror the images left to right (x) or top to bottom (y); by default as the file says',
    value: 'none|x|y|xy',
  }),
  search: field(risingInterval(0).optional(), {
    label: 'Centre range',
    role: 'series',
    help: 'the columns between which the centre is looked for, both included',
    value: 'FIRST:LAST',
    unit: 'unbinned pixels',
  }),
  tilt: field(
    z
      .union([z.literal('auto'), numberBetween(-STEEPEST_TILT, STEEPEST_TILT)], {
        error: `must be auto or a number from -${STEEPEST_TILT} to ${STEEPEST_TILT}`,
      })
      .optional(),
    {
      label: 'Tilt',
      role: 'series',
      help: "the axis's lean, above 0 if the centre rises with the row; by default corrected if it matters",
      value: 'auto|DEG',
      unit: 'degrees',
    },
  ),
  sourceDistance: field(
    z
      .union([z.literal('auto'), z.literal('none'), positiveNumber()], {
        error: 'must be auto, none or a distance above 0',
      })
      .optional(),
    {
      label: 'Source distance',
      role: 'instrument',
      help: "from the source to the axis, which makes the beam a cone; auto takes the file's, as a lab scanner's files do by default",
      value: 'MM|auto|none',
      unit: 'mm',
    },
  ),
  laminoAngle: field(numberBetween(-STEEPEST_LEAN, STEEPEST_LEAN).optional(), {
    label: 'Lamino angle',
    role: 'instrument',
    help: 'for laminography: how far the axis leans towards the beam',
    value: 'DEG',
    unit: 'degrees',
  }),
  middleRow: field(anyNumber().optional(), {
    label: 'Middle row',
    role: 'series',
    help: "the detector row at the source's height, or of a leaning volume's middle; by default the file's, or the middle one",
    value: 'ROW',
    unit: 'unbinned pixels',
  }),
  sense: field(choice(['listed', 'reversed']).optional(), {
    label: 'Sense of rotation',
    role: 'series',
    help: 'for a cone beam or laminography: whether the stage turns as its angles say; by default inferred',
    value: 'listed|reversed',
  }),
  jitter: field(choice(['correct', 'reproject', 'ignore']).optional(), {
    label: 'Jitter',
    role: 'method',
    help: "take out the sample's sideways jumps, by its centre of mass or by reprojection; by default where the first shows them",
    value: 'correct|reproject|ignore',
  }),
  normalize: field(choice(['none', 'monitor', 'exposure', 'air']).optional(), {
    label: 'Normalise',
    role: 'method',
    help: 'how to make up for a changing beam; by default by what the scan records, or else by air',
    value: 'none|monitor|exposure|air',
  }),
  air: span({
    label: 'Air columns',
    role: 'series',
    help: 'normalise by these columns, which the sample never covers, in place of both edges',
    unit: 'unbinned pixels',
  }),
  monitor: orArray(
    optionalPath({
      label: 'Monitor',
      role: 'measurement',
      help: "normalise by this list of the beam's intensity, in place of the file's",
    }),
  ),
  turn: field(
    z
      .union([z.literal('each'), z.literal('all'), integerBetween(0, 2 ** 20)], {
        error: 'must be each, all or the number of a turn',
      })
      .optional(),
    {
      label: 'Turn',
      role: 'measurement',
      help: 'of several turns: one, counted from 0; each as a volume of its own; or all in one',
      value: 'N|each|all',
    },
  ),
  turnAngle: field(numberBetween(180, 3600).optional(), {
    label: 'Turn angle',
    role: 'series',
    help: 'what one of those turns covers; by default 180 or 360, as the data suggest',
    value: 'DEG',
    unit: 'degrees',
  }),
  ignoreTranslation: optionalToggle({
    label: 'Ignore translation',
    role: 'series',
    help: 'reconstruct although the file says that the sample moves, as in a helical scan',
  }),
  dataPath: datasetPath('Data path', 'the images'),
  keyPath: datasetPath('Key path', 'their image keys'),
  flatsPath: datasetPath('Flats path', 'the flats'),
  darksPath: datasetPath('Darks path', 'the darks'),
  anglesPath: datasetPath('Angles path', 'the angles'),
};
