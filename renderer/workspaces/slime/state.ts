import { computed, signal } from '@preact/signals';
import type { Shape } from '../../../gpu/slime/rule.js';
import type { JobState } from '../../../main/bridge/replies.js';
import {
  areaOf,
  hitOf,
  seedOfText,
  shapeOf,
  type Area,
  type Hit,
  type HitsResult,
  type ScanParams,
} from '../../../main/jobs/slime/fields.js';
import { paramsFor, shapeOf as fieldsOf } from '../../forms/values.js';
import {
  isActive,
  jobs,
  onJobDone,
  places,
  remembered,
  rememberedForm,
  type Params,
} from '../../state.js';

export const TASKS = { slime: 'Squares', 'slime-afk': 'Standing', 'slime-seeds': 'Seeds' };
export type Task = keyof typeof TASKS;

/** The place in the middle of the map, in chunks, and the pixels that a chunk takes. */
export interface View {
  readonly x: number;
  readonly z: number;
  readonly scale: number;
}

export const HOME_VIEW: View = { x: 0, z: 0, scale: 10 };
/** At which a hit is shown: a ring then fits the smallest map. */
const HIT_SCALE = 14;

export const task = remembered<Task>('slime.task', 'slime');
/** The seeds and the area, which the searches for squares and for standing places share. */
export const scanParams = rememberedForm('slime.scan', 'slime', {
  seed: '12345',
  x0: -1000,
  z0: -1000,
  width: 2000,
  height: 2000,
});
export const ownParams = {
  slime: rememberedForm('slime.squares', 'slime', { size: '2', order: 'nearest' }),
  'slime-afk': rememberedForm('slime.standing', 'slime-afk'),
  'slime-seeds': rememberedForm('slime.seeds', 'slime-seeds', { size: '5', x: 51069, z: 419124 }),
};
export const view = remembered<View>('slime.view', HOME_VIEW);
export const selected = signal<Hit | undefined>(undefined);

/** A search whose hits are listed. It may still be running, or have been cancelled. */
export interface Found {
  readonly kind: Task;
  readonly hits: readonly Hit[];
  /** How many there are in all, once that is known. */
  readonly total?: number;
  readonly isRunning: boolean;
  readonly shape: Shape;
  readonly area?: Area;
  readonly out: string;
  readonly run?: number;
}

type Search = Pick<JobState, 'kind' | 'params' | 'status' | 'found' | 'result' | 'run'>;

function isTask(kind: string): kind is Task {
  return Object.hasOwn(TASKS, kind);
}

function foundBy(search: Search): Found {
  const { kind, params, found = [] } = search;
  const result = search.result as HitsResult | undefined;
  const shape = shapeOf((params.size as string | undefined) ?? '1');
  return {
    kind: kind as Task,
    hits: result?.first ?? found.map((row) => hitOf(['seed', 'x', 'z'], row)),
    total: result?.hits,
    isRunning: isActive(search as JobState),
    shape,
    area: kind === 'slime-seeds' ? undefined : areaOf(params as ScanParams, shape),
    out: String(params.out),
    run: search.run,
  };
}

/** A run from the history, which is listed until a later job than `afterJob` begins. */
export const reopened = signal<{ search: Search; afterJob: number } | undefined>(undefined);

const latest = computed(() => {
  const { search, afterJob = 0 } = reopened.value ?? {};
  const begun = jobs.value.filter(({ id, status }) => id > afterJob && status !== 'waiting');
  return begun.findLast(({ kind }) => isTask(kind)) ?? search;
});

export const found = computed(() => latest.value && foundBy(latest.value));

const typedSeed = computed(() => {
  const { seed, seedText } = scanParams.value as Record<string, string | number | undefined>;
  const typed = String(seed ?? seedText ?? '');
  const isRefused = !fieldsOf('slime').seed.safeParse(seed).success;
  return isRefused || typed.trim() === '' ? undefined : String(seedOfText(typed));
});

/** The seed whose world the map shows. */
export const mapSeed = computed(() => selected.value?.seed ?? typedSeed.value);

export function isSame(one: Hit, other: Hit | undefined): boolean {
  return one.seed === other?.seed && one.x === other.x && one.z === other.z;
}

/** Selects a hit, and moves the map to it. */
export function showHit(hit: Hit | undefined): void {
  selected.value = hit;
  if (!hit || !found.value) return;
  const { width, height } = found.value.shape;
  const scale = Math.max(view.value.scale, HIT_SCALE);
  view.value = { x: hit.x + width / 2, z: hit.z + height / 2, scale };
}

typedSeed.subscribe(() => (selected.value = undefined));

onJobDone(({ kind }) => {
  if (!isTask(kind)) return;
  const hits = found.value?.hits ?? [];
  // A hit that was picked while the search ran stays in view.
  const kept = hits.find((hit) => isSame(hit, selected.value));
  if (kept) selected.value = kept;
  else showHit(hits.at(0));
});

export const AREA_FIELDS = ['x0', 'z0', 'width', 'height'];

export const SCAN_FIELDS = ['seed', 'seedText', 'seeds', 'world', ...AREA_FIELDS];

/** Without an output, each search gets a new file among the samples. */
export function jobParams(kind = task.value): Params {
  const { samples, separator } = places.value;
  const time = new Date().toISOString().replace(/\D/g, '');
  const scan = Object.entries(scanParams.value).filter(
    ([key]) => !(scanParams.value.world && AREA_FIELDS.includes(key)),
  );
  return {
    out: `${samples}${separator}${kind}-${time}.csv`,
    ...paramsFor(kind, { ...Object.fromEntries(scan), ...ownParams[kind].value }),
  };
}
