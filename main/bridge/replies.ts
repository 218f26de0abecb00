// What a window is told. A reply is JSON, but for its `values` and `arrays`, which travel as binary.
import type { CompilerMessage } from '../../gpu/lab/contender.js';
import type { Arrays } from '../common/arrays.js';
import type { Fact } from '../common/fact.js';
import type { Following } from './live.js';
import type { Method, Request } from './requests.js';
import type { BatchRow, PartCount, Progress, Run, StoredTime, TimingRecord } from './runs.js';

export type FileKind = 'scan' | 'volume' | 'frames' | 'profiles' | 'poni' | 'shader';
export type Vector = readonly [number, number, number];

export interface Picture {
  readonly width: number;
  readonly height: number;
  readonly values: Float32Array;
}

export interface JobState {
  readonly id: number;
  readonly kind: string;
  readonly params: Readonly<Record<string, unknown>>;
  /** An `interrupted` one was running when an earlier workbench ended. */
  readonly status: 'waiting' | 'running' | 'done' | 'failed' | 'cancelled' | 'interrupted';
  /** Set while it is offered for resuming. */
  readonly kept?: PartCount;
  readonly progress?: Progress;
  readonly secondsLeft?: number;
  readonly device?: string;
  readonly notices: readonly string[];
  /** What a search has found so far, as rows of its table. */
  readonly found?: readonly string[];
  readonly error?: string;
  /** The option that the error is about. */
  readonly field?: string;
  /** The files that it may replace. */
  readonly replaces?: readonly string[];
  /** The outputs that it was refused for, since they exist. */
  readonly existing?: readonly string[];
  readonly result?: object;
  readonly outputs?: readonly string[];
  readonly run?: number;
}

export interface StackInfo {
  readonly frames: number;
  readonly height: number;
  readonly width: number;
  readonly type: string;
  /** From column to column. */
  readonly pixelMicrons?: number;
  /** From frame to frame, row to row and column to column, in micrometres; null where unknown. */
  readonly voxelSize?: readonly (number | null)[];
  /** Of a Zarr volume: how many resolutions it is stored in. */
  readonly levels?: number;
  /** Of a scan, in degrees, as it states them or else over half a turn. */
  readonly angles?: readonly number[];
  /** Of a sweep: its frames' numbers. */
  readonly numbers?: readonly number[];
  /** Of a volume: what there was to say on opening it, if anything. Other stacks have a job that says it. */
  readonly notices?: readonly string[];
}

/** Where a detector's pixels are, as (up, sideways, along the beam) in metres. */
export interface Placement {
  readonly origin: Vector;
  readonly row: Vector;
  readonly column: Vector;
  readonly wavelength?: number;
  /** Set if the pixels are not on this one grid, but in panels or distorted. */
  readonly hasPanels?: boolean;
}

export interface DetectorInfo {
  readonly placement?: Placement;
  /** Why there is no placement, if a PONI file is at fault. */
  readonly geometryError?: string;
  /** The option that this is about. */
  readonly geometryField?: string;
  readonly lowest: number;
  readonly highest: number;
  readonly dummy?: readonly [number, number];
  /** Set if the geometry changes: all that there are, and each frame's place among them. */
  readonly moving?: {
    readonly placements: readonly Placement[];
    readonly places: readonly number[];
  };
  /** As in the request `writeMask`. */
  readonly maskRuns: readonly number[];
  readonly facts: readonly Fact[];
  readonly notices: readonly string[];
}

export interface Profiles extends Picture {
  readonly radial: readonly number[];
  readonly label: string;
  /** A value of --unit. */
  readonly unit?: string;
  /** Of each row. */
  readonly frames: readonly number[];
  /** How many the file has. */
  readonly total: number;
  /** Set for a map: its slow axis and its fast one. */
  readonly mesh?: readonly { name: string; values: readonly number[]; units?: string }[];
}

export type Curve = Request<'keepCurve'>;

/** Of the finite values in a box of a volume. */
export interface RegionStatistics {
  readonly count: number;
  /** How many others there are. */
  readonly invalid: number;
  readonly mean: number;
  /** With count - 1 in the denominator. */
  readonly deviation: number;
  readonly least: number;
  readonly most: number;
  /** Even bins, from `edges[n]` up to `edges[n + 1]`. */
  readonly histogram: { readonly edges: readonly number[]; readonly counts: readonly number[] };
}

/** What has happened since a run. If it has none of these, its result holds. */
export interface Standing {
  /** Set if the history has no such run. */
  readonly isUnknown?: boolean;
  /** The keys of the options that now have another value. */
  readonly options: readonly string[];
  /** The files that it read, and that have changed. */
  readonly inputs: readonly string[];
  readonly output?: 'gone' | 'changed';
  /** The later run that has changed the output, if one has. */
  readonly writer?: number;
}

/** What has been typed over kernels' sources, by kernel and side. */
export interface ShaderEdits {
  readonly edits: Readonly<Record<string, string>>;
  /** Texts that were reverted or written over, the latest last. */
  readonly earlier: Readonly<Record<string, readonly string[]>>;
}

export interface FolderEntry {
  readonly name: string;
  readonly path: string;
  readonly isFolder: boolean;
  /** These two are known for the first entries of a long list. */
  readonly bytes?: number;
  readonly modified?: string;
}

export interface Replies extends Record<Method, object> {
  jobs: { version: number; jobs: readonly JobState[] };
  submit: { id: number };
  batch: { scans: readonly BatchRow[] };
  follow: Following;
  unfollow: object;
  cancel: object;
  dismiss: object;
  kept: { parts?: PartCount };
  /** `path` is empty if the result has come as `arrays`. */
  preview: { path: string; arrays?: Arrays; result: object; notices: readonly string[] };
  previewProgress: { progress?: Progress };
  cancelPreview: object;
  command: { text: string };
  runs: { runs: readonly Run[] };
  run: { run?: Run };
  standing: Standing;
  timings: { records: readonly TimingRecord[] };
  state: { state: Record<string, unknown>; samples: string; scratch: string; separator: string };
  saveState: object;
  edits: ShaderEdits;
  /** `displaced` tells that another window's edit has become an earlier one. */
  saveEdit: ShaderEdits & { displaced: boolean };
  /** `file` is set if the request has named one. */
  folder: { path: string; parent: string; entries: readonly FolderEntry[]; file?: string };
  /** Unless it `isSure`, the kind is only the likeliest. A picture is no detector's frame. */
  identify: { kind: FileKind; poni?: string; isSure: boolean; isPicture?: boolean };
  neighbours: { previous?: string; next?: string };
  stamps: { stamps: readonly string[] };
  oblique: Picture;
  region: RegionStatistics;
  /** `frames` are those of a file that has several, and `frame` is the one that is given. */
  curve: Curve & { frame?: number; frames?: number };
  keepCurve: { path: string };
  stack: StackInfo;
  plane: Picture;
  /** One value for every `step` voxels along each axis. */
  level: Picture & { depth: number; step: Vector };
  profiles: Profiles;
  profileMap: Picture;
  table: { columns: Record<string, readonly number[]> };
  detector: DetectorInfo;
  /** The result of the job. */
  lines: object;
  /** Without a distance from anywhere, it has 1 m. */
  draftPoni: { path: string; hasDistance: boolean };
  writeMask: { path: string };
  kernels: { kernels: readonly { name: string; variants: readonly string[] }[] };
  /** `origin` is what its first line says. An own file is one that Save may write over. */
  shader: { code: string; isOwnFile: boolean; origin?: { kernel: string; variant: string } };
  saveShader: { replaced?: string };
  /** The manifest, A and B. */
  newKernel: { paths: string[] };
  exportSession: { outputs: string[] };
  importSession: { run: number; isNew: boolean };
  times: { times: readonly StoredTime[] };
  diagnose: { messages: readonly CompilerMessage[] };
  keepShader: { path: string };
}

export type Handlers<Names extends Method> = {
  readonly [Name in Names]: (request: Request<Name>) => Promise<Replies[Name]> | Replies[Name];
};

export interface PickOptions {
  readonly title: string;
  readonly mode: 'file' | 'files' | 'folder' | 'save';
  readonly start?: string;
}

/** `open`, `openFolder`, `theme`, or the name of a workspace. */
export type MenuCommand = string;

export interface WorkspaceTitle {
  readonly name: string;
  readonly title: string;
}

/** What Electron's preload script gives the page. A browser has none of it. */
export interface Desktop {
  call(method: Method, request: unknown): Promise<Uint8Array>;
  pick(options: PickOptions): Promise<string[]>;
  pathOf(file: File): string;
  /** The menu gets an item for each of `workspaces`. */
  onMenu(
    listener: (command: MenuCommand, ...paths: string[]) => void,
    workspaces?: readonly WorkspaceTitle[],
  ): void;
}
