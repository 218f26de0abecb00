import { parse } from 'csv-parse/sync';
import { KERNELS } from '../../gpu/kernels.js';
import type { Handlers, Replies } from '../bridge/replies.js';
import type { ViewMethod } from '../bridge/requests.js';
import { readText } from '../io/read-text.js';
import { listLines } from '../jobs/diffraction/lines/list.js';
import { lines } from '../jobs/diffraction/lines/schema.js';
import { parseOptions } from '../jobs/kind.js';
import { writeTemplate } from '../jobs/lab/template.js';
import { keepCurve, readCurve } from './curves.js';
import { describeDetector, writeMask } from './diffraction.js';
import { draftPoni } from './draft-poni.js';
import { identify } from './identify.js';
import { readMap, readProfiles } from './profiles.js';
import { keep } from './kept-files.js';
import { neighboursOf } from './neighbours.js';
import { readOblique } from './oblique.js';
import { withContext, withStack } from './open-stacks.js';
import { readLevel, readPlane, readStoredLevel, requirePlane } from './planes.js';
import { measureRegion } from './region.js';
import { readShader, saveShader } from './shaders.js';
import { versionOf } from './versions.js';

/** The plane that each view is waiting for. */
const reading = new Map<string, AbortController>();

/** A CSV file of numbers under a line of names. */
async function readTable(path: string): Promise<Replies['table']> {
  const [names, ...rows] = parse(await readText(path), { skip_empty_lines: true });
  const columnAt = (place: number): number[] => rows.map((row) => Number(row[place]));
  return { columns: Object.fromEntries(names.map((name, place) => [name, columnAt(place)])) };
}

export const VIEWS: Handlers<ViewMethod> = {
  identify: ({ path }) => withContext((context) => identify(context, path)),
  stack: ({ source }) => withStack(source, ({ info }) => info),
  plane({ source, axis, index, view, side }) {
    const { signal } = replaceReading(view);
    return withStack(source, ({ images, pyramid }) => {
      if (!pyramid) return readPlane(images, axis, index, signal);
      requirePlane(images, axis, index);
      return pyramid.readPlane(axis, index, signal, side);
    });
  },
  level: ({ source, side }) =>
    withStack(source, ({ images, pyramid }) =>
      pyramid ? readStoredLevel(pyramid, side) : readLevel(images, side),
    ),
  oblique({ source, ...plane }) {
    const { signal } = replaceReading('oblique');
    return withStack(source, ({ images }) => readOblique(images, plane, signal));
  },
  region({ source, box }) {
    const { signal } = replaceReading('region');
    return withStack(source, ({ images }) => measureRegion(images, box, signal));
  },
  curve: (request) => withContext((context) => readCurve(context, request)),
  keepCurve: async (kept) => ({ path: await keepCurve(kept) }),
  neighbours: ({ path }) => neighboursOf(path),
  stamps: ({ paths }) => ({ stamps: paths.map(versionOf) }),
  profileMap: (request) => withContext((context) => readMap(context, request)),
  profiles: (request) => withContext((context) => readProfiles(context, request)),
  table: ({ path }) => readTable(path),
  detector: ({ params }) => withContext((context) => describeDetector(context, params)),
  lines: ({ params }) => withContext((context) => listLines(context, parseOptions(lines, params))),
  draftPoni: (request) => withContext((context) => draftPoni(context, request)),
  writeMask: async (request) => ({ path: await writeMask(request) }),
  kernels: () => ({
    kernels: KERNELS.map(({ name, variants }) => ({
      name,
      variants: variants.map((variant) => variant.name),
    })),
  }),
  shader: readShader,
  saveShader,
  newKernel: async ({ path }) => ({ paths: await writeTemplate(path) }),
  keepShader: async ({ name, code }) => ({ path: await keep(`${name}.wgsl`, code) }),
};

function replaceReading(view: string): AbortController {
  reading.get(view)?.abort();
  const controller = new AbortController();
  reading.set(view, controller);
  return controller;
}
