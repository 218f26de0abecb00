// The options and results that the three slime jobs share.
import * as z from 'zod';
import { WORLD_EDGE, type Shape } from '../../../gpu/slime/rule.js';
import { deviceField, field, forceField, integerBetween, text, toggle } from '../fields.js';
import { partFields } from '../part-fields.js';

export const SEED_LIMITS = { least: -(2n ** 63n), most: 2n ** 63n - 1n };
const LARGEST_SIDE = 8;
const MOST_LISTED = 1_000_000;
const WHOLE_NUMBER = /^[+-]?\d+$/;

/** Drops what Java's `trim` does: spaces and control characters. */
function trimmed(typed: string): string {
  return typed.replace(/^[\0- ]+|[\0- ]+$/g, '');
}

function isSeed(value: bigint): boolean {
  return SEED_LIMITS.least <= value && value <= SEED_LIMITS.most;
}

/** Java reads the decimal digits of every script. Each script's ten begin at its zero. */
function withPlainDigits(typed: string): string {
  const isDigit = (code: number): boolean => /\p{Nd}/u.test(String.fromCharCode(code));
  return typed.replace(/[^\0-~]/g, (letter) => {
    let digits = 0;
    while (isDigit(letter.charCodeAt(0) - digits)) digits++;
    return digits === 0 ? letter : String(digits - 1);
  });
}

/** The seed that the game makes of typed text: the number if it fits 64 bits, or else its hash. */
export function seedOfText(typed: string): bigint {
  const kept = trimmed(typed);
  const digits = withPlainDigits(kept);
  if (WHOLE_NUMBER.test(digits) && isSeed(BigInt(digits))) return BigInt(digits);
  let hash = 0;
  for (let at = 0; at < kept.length; at++) hash = (Math.imul(hash, 31) + kept.charCodeAt(at)) | 0;
  return BigInt(hash);
}

export function isWholeNumber(typed: string): boolean {
  return WHOLE_NUMBER.test(trimmed(typed));
}

/** A number in JSON is taken only if it cannot have been rounded. */
function textIfExact(value: unknown): unknown {
  return typeof value === 'bigint' || Number.isSafeInteger(value) ? String(value) : value;
}

function seedText(): z.ZodType<string> {
  const error = 'must be given as text, since a number loses digits beyond 2^53';
  const isFilled = (typed: string): boolean => trimmed(typed) !== '';
  return z.preprocess(textIfExact, z.string({ error }).refine(isFilled, 'must not be empty'));
}

export const seedFields = {
  seed: field(
    seedText()
      .refine(
        (typed) => !isWholeNumber(typed) || isSeed(BigInt(trimmed(typed))),
        `must be from ${SEED_LIMITS.least} to ${SEED_LIMITS.most}`,
      )
      .optional(),
    {
      label: 'Seed',
      role: 'method',
      help: "the world's seed: a signed 64-bit number, or text as typed in the game",
      value: 'S',
    },
  ),
  seedText: field(seedText().optional(), {
    label: 'Text seed',
    role: 'method',
    help: 'in place of --seed: like the game, take even a number that is too long as text',
    value: 'TEXT',
  }),
};

export function seedsField(most: number): z.ZodDefault<z.ZodType<number>> {
  return field(integerBetween(1, most).default(1), {
    label: 'Seeds',
    role: 'method',
    help: 'how many seeds to search, counting up from the first',
    value: 'K',
  });
}

export function shapeOf(size: string): Shape {
  const [width, height = width] = size.split(/x/i).map(Number);
  return { width, height };
}

export function sizeField(): z.ZodType<string> {
  const error = `must be N or WxH, with sides from 1 to ${LARGEST_SIDE}`;
  const side = `[1-${LARGEST_SIDE}]`;
  const type = z
    .string({ error: ({ input }) => (input === undefined ? 'is required' : error) })
    .regex(new RegExp(`^${side}( ?x ?${side})?$`, 'i'), error);
  return field(z.preprocess(textIfExact, type), {
    label: 'Size',
    role: 'method',
    help: 'the side of the square of slime chunks, or a width along x and a height along z',
    value: 'N|WxH',
    unit: 'chunks',
  });
}

export function coordinate(): z.ZodType<number> {
  return integerBetween(-WORLD_EDGE, WORLD_EDGE);
}

export function inChunks<Type extends z.ZodType>(
  type: Type,
  help: string,
  value: string,
  label = value,
): Type {
  return field(type, { label, role: 'method', help, value, unit: 'chunks' });
}

function length(): z.ZodOptional<z.ZodType<number>> {
  return integerBetween(1, 2 * WORLD_EDGE + 1).optional();
}

export const areaFields = {
  x0: inChunks(coordinate().optional(), 'the lowest x to try', 'X', 'First x'),
  z0: inChunks(coordinate().optional(), 'the lowest z to try', 'Z', 'First z'),
  width: inChunks(length(), 'how many values of x to try', 'W', 'Width'),
  height: inChunks(length(), 'how many values of z to try', 'H', 'Height'),
  world: toggle({
    label: 'World',
    role: 'method',
    help: 'search the whole world in place of a rectangle',
  }),
};

export const listFields = {
  nearX: inChunks(
    coordinate().default(0),
    'with --order nearest: the x to measure from',
    'X',
    'Near x',
  ),
  nearZ: inChunks(
    coordinate().default(0),
    'with --order nearest: the z to measure from',
    'Z',
    'Near z',
  ),
  limit: field(integerBetween(1, MOST_LISTED).optional(), {
    label: 'Limit',
    role: 'method',
    help: 'list only so many hits, the first in that order; all are still counted',
    value: 'N',
  }),
};

export const runFields = { device: deviceField, force: forceField, ...partFields };

export const variantField = field(text().optional(), {
  label: 'Variant',
  role: 'tuning',
  help: 'a variant of the kernel `slime`, in place of the one that suits the search',
  value: 'NAME',
});

type ParamsOf<Fields extends z.ZodRawShape> = z.output<z.ZodObject<Fields>>;
export type SeedParams = ParamsOf<typeof seedFields>;
export type ScanParams = SeedParams & ParamsOf<typeof areaFields> & { readonly seeds: number };
export type ListParams = ParamsOf<typeof listFields> & { readonly order: string };

export function firstSeedOf({ seed, seedText: typed }: SeedParams): bigint {
  return seedOfText(seed ?? typed ?? '');
}

export interface Area {
  readonly x0: number;
  readonly z0: number;
  readonly width: number;
  readonly height: number;
}

/** The corners to try. For the whole world, those whose rectangles lie within its border. */
export function areaOf(params: ScanParams, shape: Shape): Area {
  const { x0 = -WORLD_EDGE, z0 = -WORLD_EDGE } = params;
  const { width = 2 * WORLD_EDGE + 1 - shape.width } = params;
  const { height = 2 * WORLD_EDGE + 1 - shape.height } = params;
  return { x0, z0, width, height };
}

/** Why the seeds and the area do not go together, if they do not. */
export function scanConflict(params: ScanParams): string | undefined {
  const { seed, seedText: typed, seeds, world, x0, z0, width, height } = params;
  if (seed === undefined && typed === undefined) return '--seed is required.';
  if (seed !== undefined && typed !== undefined)
    return '--seed and --seed-text exclude each other.';
  const room = SEED_LIMITS.most - firstSeedOf(params) + 1n;
  if (seeds > room) {
    return `The last seed would pass the largest, ${SEED_LIMITS.most}: --seeds can be at most ${room}.`;
  }
  const given = [x0, z0, width, height].filter((value) => value !== undefined).length;
  if (given !== (world ? 0 : 4)) {
    return 'Give either all of --x0, --z0, --width and --height, or --world.';
  }
  for (const [flag, start = 0, count = 0] of [
    ['--width', x0, width],
    ['--height', z0, height],
  ] as const) {
    const most = WORLD_EDGE - start + 1;
    if (count > most) {
      return `The area would pass the world's edge at chunk ${WORLD_EDGE}: ${flag} can be at most ${most}.`;
    }
  }
  return undefined;
}

/** Makes a function that words a conflict into a schema's check. */
export function refusing<Params>(
  conflictOf: (params: Params) => string | undefined,
): (params: Params, context: z.RefinementCtx) => void {
  return (params, context): void => {
    const message = context.issues.length === 0 ? conflictOf(params) : undefined;
    if (message !== undefined) context.addIssue({ code: 'custom', message });
  };
}

/** A row of the output. Every kind's rows begin with these three columns. */
export interface Hit {
  readonly seed: string;
  readonly x: number;
  readonly z: number;
  readonly [column: string]: string | number;
}

/** The seed stays text, since a double cannot hold it. */
export function hitOf(columns: readonly string[], row: string): Hit {
  const cells = row.split(',');
  const values = columns.map((name, at) => [name, at === 0 ? cells[at] : Number(cells[at])]);
  return Object.fromEntries(values) as Hit;
}

/** How many rows a job's result repeats. */
export const SHOWN_HITS = 1000;

export interface HitsResult {
  readonly hits: number;
  /** The rows of the file: fewer than the hits if there is a limit. */
  readonly listed: number;
  readonly first: readonly Hit[];
}

export interface ScanResult extends HitsResult, Area {
  /** The first, as a number in text. */
  readonly seed: string;
  readonly seeds: number;
  readonly candidates: number;
}
