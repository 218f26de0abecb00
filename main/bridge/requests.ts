// All that a window may ask, whether it is Electron's or a browser's. Every request is checked.
import * as z from 'zod';

const path = z.string().min(1).max(4096);
const index = z.number().int().nonnegative();
const params = z.record(z.string(), z.unknown());
const job = { kind: z.string(), params };
/** The files that the user has seen and agreed to replace, for this one run. */
const replaces = z.array(path).optional();
const code = z.string().max(2 ** 20);

const vector = z.tuple([z.number(), z.number(), z.number()]);
const span = z.strictObject({ start: index, end: index });
const view = z.string().regex(/^[a-z]{1,20}$/);

const datasetPath = z.string().max(4096).optional();

/** How a scan is to be read, where its file does not say. */
const scan = z.strictObject({
  arrangement: z
    .strictObject({
      layout: z.enum(['projections', 'sinograms']),
      axis: z.enum(['vertical', 'horizontal']),
      flips: z.strictObject({ x: z.boolean(), y: z.boolean() }),
    })
    .optional(),
  dataPath: datasetPath,
  keyPath: datasetPath,
  flatsPath: datasetPath,
  darksPath: datasetPath,
  anglesPath: datasetPath,
});

/** Images to look at: a scan's projections, a volume's slices, a sweep's frames, or any to align. */
const source = z.strictObject({
  role: z.enum(['scan', 'volume', 'frames', 'images']),
  paths: z.array(path).min(1),
  channel: index.optional(),
  mesh: z.boolean().optional(),
  /** Files in a folder of frames that are none. */
  apart: z.array(path).optional(),
  apartIfOdd: path.optional(),
  scan: scan.optional(),
});

/** A profile, with null for an empty bin. `unit` is a value of --unit; `wavelength` is in metres. */
export const curve = z.strictObject({
  radial: z.array(z.number()),
  intensity: z.array(z.number().nullable()),
  unit: z.string().optional(),
  wavelength: z.number().optional(),
});

export type Source = z.output<typeof source>;

/** These read files, and are answered by the viewer process. */
export const VIEW_REQUESTS = {
  identify: z.strictObject({ path }),
  stack: z.strictObject({ source }),
  /** Axis 0 is across the frames, 1 across the rows and 2 across the columns. */
  plane: z.strictObject({
    source,
    axis: z.union([z.literal(0), z.literal(1), z.literal(2)]),
    index,
    /** A later request for the same view ends this one. */
    view: z.string(),
    /** For a volume with levels: a reduced plane will do, of at most so many pixels a side. */
    side: index.min(1).optional(),
  }),
  level: z.strictObject({ source, side: z.number().int().min(8).max(256) }),
  /** Pixel x, y of the picture lies at origin + x across + y down, as column, row and slice. */
  oblique: z.strictObject({
    source,
    origin: vector,
    across: vector,
    down: vector,
    width: index.min(1).max(4096),
    height: index.min(1).max(4096),
  }),
  /** `box` is the columns, rows and slices. */
  region: z.strictObject({ source, box: z.tuple([span, span, span]) }),
  /** From a pattern's text file, a NeXus file of profiles, or what `keepCurve` has kept. */
  curve: z.strictObject({ path, frame: index.optional() }),
  keepCurve: curve,
  /** The files of the same sort before and after this one in its folder. */
  neighbours: z.strictObject({ path }),
  /** Each differs from before once its file has changed. */
  stamps: z.strictObject({ paths: z.array(path).max(256) }),
  /** Without `mostFrames`, all of them. */
  profiles: z.strictObject({ path, mostFrames: z.number().int().min(1).max(2048).optional() }),
  profileMap: z.strictObject({ path, low: z.number(), high: z.number() }),
  table: z.strictObject({ path }),
  detector: z.strictObject({ params }),
  /** What the job of that name gives, without a device process. */
  lines: z.strictObject({ params }),
  /** A PONI file from the options of `calibrate`, with the beam moved. Unless it `isKept`, it lasts an hour. */
  draftPoni: z.strictObject({
    params,
    beam: z.strictObject({ x: z.number(), y: z.number() }).optional(),
    isKept: z.boolean().optional(),
  }),
  /** `runs` are the lengths of pixels kept and left out in turn. Without `out`, beambench keeps it. */
  writeMask: z.strictObject({
    height: index.max(2 ** 14),
    width: index.max(2 ** 14),
    runs: z.array(index),
    out: path.optional(),
  }),
  kernels: z.strictObject({}),
  shader: z.strictObject({ kernel: z.string(), side: path }),
  saveShader: z.strictObject({ path, code }),
  newKernel: z.strictObject({ path }),
  keepShader: z.strictObject({
    name: z.string().regex(/^[\w-]{1,64}$/),
    code,
  }),
};

export const OWN_REQUESTS = {
  /** Is answered when the jobs differ from that version, or after a while. */
  jobs: z.strictObject({ since: z.number() }),
  submit: z.strictObject({ ...job, replaces }),
  batch: z.strictObject({ inputs: z.array(path).min(1), params, replaces }),
  /** Starts to follow the folder of `path`, or tells how that stands. `known` is the version that the window has. */
  follow: z.strictObject({
    id: z.string().max(64),
    path,
    jobs: z.union([
      z.strictObject({ reconstruct: params }),
      z.strictObject({ integrate: params, spots: params }),
    ]),
    expect: index.optional(),
    assumeComplete: z.boolean().optional(),
    known: index.optional(),
  }),
  unfollow: z.strictObject({ id: z.string().max(64) }),
  cancel: z.strictObject({ id: index }),
  /** The dialog has asked before it gave the name of a file that exists. */
  exportSession: z.strictObject({ run: index, out: path }),
  importSession: z.strictObject({ path }),
  /** The compiler's messages on a text that is being typed. */
  diagnose: z.strictObject({ code, device: z.string().optional() }),
  /** Withdraws the offer to resume a job. */
  dismiss: z.strictObject({ id: index }),
  /** How far a job that was cut off had got with this output. */
  kept: z.strictObject({ out: path, perFrame: z.boolean().optional() }),
  /**
   * Runs beside the queue and outside the history, and gives arrays. With an `ending`, it gives a
   * temporary file instead, for a result that is too large to take at once.
   */
  preview: z.strictObject({
    /** The screen that shows it, if that is not its kind's usual one. */
    screen: z.string().optional(),
    ...job,
    ending: z.enum(['tif', 'h5', 'csv']).optional(),
    view,
  }),
  previewProgress: z.strictObject({ view }),
  cancelPreview: z.strictObject({ view }),
  command: z.strictObject(job),
  runs: z.strictObject({ search: z.string().max(200), kind: z.string().optional() }),
  run: z.strictObject({ id: index }),
  /** Whether a run's result at `path` is still what these options would give. */
  standing: z.strictObject({ ...job, run: index, path: path.optional() }),
  timings: z.strictObject({ run: index }),
  times: z.strictObject({ kernel: z.string() }),
  state: z.strictObject({}),
  /** Members that are not given stay as they are, so that windows do not undo each other's changes. */
  saveState: z.strictObject({ state: params }),
  edits: z.strictObject({}),
  /** Without `code`, it reverts. `before` is the edit that the window has started from. */
  saveEdit: z.strictObject({
    key: z.string().max(8192),
    before: code.optional(),
    code: code.optional(),
  }),
  folder: z.strictObject({ path: path.optional() }),
};

export const REQUESTS = { ...OWN_REQUESTS, ...VIEW_REQUESTS };

export type Method = keyof typeof REQUESTS;
export type ViewMethod = keyof typeof VIEW_REQUESTS;
export type Request<Name extends Method> = z.output<(typeof REQUESTS)[Name]>;
