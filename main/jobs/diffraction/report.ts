import { sumOf } from '../../common/numbers.js';
import { counted } from '../../common/text.js';
import type { LeftOut } from './left-out.js';

/** For the command's report. Empty if every pixel counts. */
export function leftOutLines(leftOut: LeftOut | undefined): string[] {
  const { masked = [], low, saturated, marked } = leftOut ?? {};
  const reasons = masked.map(({ reason, pixels }) =>
    masked.length > 1 ? `${pixels} ${reason}` : reason,
  );
  const byValue = [
    low && `${low} below the lowest value`,
    saturated && `${saturated} saturated`,
    marked && `${marked} marked as invalid`,
  ].filter(Boolean);
  const all = counted(sumOf(masked.map(({ pixels }) => pixels)), 'pixel');
  return [
    ...(masked.length > 0 ? [`Masked in each frame: ${all} (${reasons.join('; ')})`] : []),
    ...(byValue.length > 0
      ? [`Pixels left out of all frames together: ${byValue.join(', ')}`]
      : []),
  ];
}
