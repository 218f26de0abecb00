// The axis that a volume is made about: the one that was found, or what the options say.
import { angleCoverage } from '../../../../gpu/tomo/angle-weights.js';
import { hasOpposites, inOrder } from '../../../../gpu/tomo/center/views.js';
import type { Scan } from '../../../../gpu/tomo/recipe.js';
import type { Fact } from '../../../common/fact.js';
import { DEGREE } from '../../../common/numbers.js';
import type { ScanParams } from '../fields.js';
import { rounded } from './findings.js';
import type { FoundAxis, ScanPlan } from './scan-plan.js';

/** In pixels: a tilt matters if it moves the centre of the outermost rows by this much. */
const LEAST_LEAN = 0.5;
/** In pixels: a centre that is given disagrees with a sure one beyond this. */
const MOST_DISAGREEMENT = 1;

interface Detector {
  readonly scan: Scan;
  readonly angles: readonly number[];
  readonly firstColumn?: number;
}

/** What is said of it is part of the choice, so that a resumed run repeats that. */
export interface ChosenAxis {
  readonly center: number;
  /** If the centre was found. */
  readonly confidence?: number;
  /** The tilt that is corrected, in degrees. */
  readonly tilt?: number;
  readonly notices: readonly string[];
  readonly facts?: readonly Fact[];
}

/** How a notice about the centre begins. */
export function automaticCenter(center: number): string {
  return `The automatic centre, ${center},`;
}

export function doubtsAbout(
  { center, doubt }: Pick<FoundAxis, 'center' | 'doubt'>,
  { scan, angles, firstColumn = 0 }: Detector,
  halfAcquisition: boolean,
): string[] {
  const notices: string[] = [];
  if (doubt) {
    notices.push(
      `${automaticCenter(center)} is unsure: ${doubt}. ` +
        'Check it with `beambench center --out`, and give it with --center.',
    );
  }
  const offMiddle = Math.abs((center - firstColumn) / (scan.projections.width - 1) - 0.5);
  if (!halfAcquisition && offMiddle > 0.25 && angleCoverage(angles, 2 * Math.PI).missing === 0) {
    notices.push('The axis is near the edge on a full turn: --half-acquisition may be wanted.');
  }
  return notices;
}

export function chooseAxis(
  detector: Detector,
  { axis, rays, isWide }: ScanPlan,
  {
    input,
    center: given = 'auto',
    tilt: wanted,
    halfAcquisition,
    axisShifts,
  }: ScanParams & { readonly center?: number | 'auto' },
): ChosenAxis {
  const isSure = axis.doubt === undefined;
  const center = given === 'auto' ? axis.center : given;
  const notices = given === 'auto' ? doubtsAbout(axis, detector, halfAcquisition) : [];
  const restsOnList = axisShifts !== undefined && isWide && !hasOpposites(inOrder(detector.angles));
  if (given === 'auto' && isSure && restsOnList) {
    notices.push(
      `${automaticCenter(center)} is only as good as the first and last of the --axis-shifts, since the sample is wider than the detector. ` +
        'If reprojection measured them, check it with `beambench center --out`, and give it with --center.',
    );
  }
  const source = isSure ? 'opposite views mirror each other about it' : `unsure: ${axis.doubt}`;
  const facts: Fact[] = [
    given === 'auto'
      ? { name: 'centre', value: String(center), origin: 'inferred', source }
      : { name: 'centre', value: String(center), origin: 'typed', source: '--center' },
  ];

  const lean = Math.abs(Math.tan(axis.tilt * DEGREE) * (detector.scan.projections.height - 1)) / 2;
  const agrees = Math.abs(center - axis.center) <= MOST_DISAGREEMENT;
  if (isSure && !agrees) {
    const row = lean >= LEAST_LEAN ? ' in the middle row' : '';
    notices.push(
      `The centre of ${input} is found at ${axis.center}${row}, and not at the ${center} that --center gives.`,
    );
  }
  let tilt = wanted === 'auto' ? axis.tilt : wanted;
  if (wanted === undefined && lean >= LEAST_LEAN) {
    const subject = `The axis of ${input} ${isSure ? 'leans' : 'may lean'} by ${rounded(axis.tilt, 2)} degrees, or ${rounded(lean, 1)} pixels at its ends`;
    if (isSure && agrees) tilt = axis.tilt;
    notices.push(
      tilt
        ? `${subject}, which is corrected. --tilt 0 overrides this.`
        : `${subject}. --tilt auto corrects that.`,
    );
  }
  if (axis.tiltDoubt && typeof wanted !== 'number') {
    const recorded = rays?.recordedTilt;
    notices.push(
      `The tilt of ${input} is unsure, and is taken as ${rounded(tilt ?? 0, 2)}: ${axis.tiltDoubt}. ` +
        (recorded
          ? `Its file records ${recorded} degrees, so try --tilt ${recorded} and --tilt -${recorded}.`
          : 'If the first and last slices are blurred, give it with --tilt DEG.'),
    );
  }
  if (typeof wanted === 'number') {
    facts.push({ name: 'tilt', value: `${wanted} degrees`, origin: 'typed', source: '--tilt' });
  } else if (axis.tilt !== 0) {
    const value = `${axis.tilt} degrees, ${tilt ? 'corrected' : 'not corrected'}`;
    facts.push({
      name: 'tilt',
      value,
      origin: 'inferred',
      source: rays
        ? 'the projections agree with each other best so'
        : 'the centres of several rows',
    });
  }
  const confidence = given === 'auto' ? axis.confidence : undefined;
  return { center, confidence, tilt: tilt || undefined, notices, facts };
}
