// An input as a scan's stacks of projections, darks and flats.
import { isArrayName } from '../common/arrays.js';
import { InputError } from '../common/errors.js';
import { parseLocation, type Location } from '../common/location.js';
import { allFinished } from '../common/pool.js';
import { flagOf } from '../common/text.js';
import { isFolder } from '../system/paths.js';
import { spacingOf } from './axes.js';
import { bareImages } from './bare-images.js';
import type { ScanLayout, ScanPaths } from './hdf5/scan-layout.js';
import { openSelection } from './hdf5/stack.js';
import { isScannerSettings, scannerParts, settingsIn } from './lab/lab-scan.js';
import { zeissParts } from './lab/zeiss.js';
import type { ReadContext } from './read-context.js';
import { reuse } from './reuse.js';
import { folderParts } from './scan-folder/folder-parts.js';
import type { ScanParts } from './scan-parts.js';
import { examine, HDF5, TXRM } from './table.js';
import { zarrFolderOf } from './zarr/node.js';

export interface ScanQuery {
  readonly paths?: ScanPaths;
  /** Set if the input is given as flats or darks. */
  readonly isReference?: boolean;
}

async function hdf5Parts(
  context: ReadContext,
  location: Location,
  paths: ScanPaths,
): Promise<ScanParts & Pick<ScanLayout, 'absentFiles'>> {
  const { files } = context;
  const layout = await files.workers.run('hdf5', 'describeScan', location, files.mostFrames, paths);
  const { projections, darks, flats } = layout;
  context.addInputs(layout.files);
  if (layout.moved) context.notice(layout.moved);
  const { values: [size] = [], units } = layout.pixelSize ?? {};
  const pixel = spacingOf(size, units, "the scan's pixel size");
  return {
    ...layout,
    format: HDF5.name,
    axes: () => Promise.resolve([undefined, pixel, pixel]),
    projections: projections && (await openSelection(files, projections)),
    darks: darks && (await openSelection(files, darks)),
    flats: await allFinished(
      flats.map(async (series) => ({
        stack: await openSelection(files, series),
        after: series.after,
        frames: series.dataset.path === projections?.dataset.path ? series.frames : undefined,
      })),
    ),
    isBare: projections !== undefined && projections.dataset.axes.frame === undefined,
    frames: projections && { stored: projections.dataset.frames, projections: projections.frames },
  };
}

export async function openScanStacks(
  context: ReadContext,
  input: string,
  { paths = {}, isReference = false }: ScanQuery = {},
): Promise<ScanParts> {
  const location = parseLocation(input);
  const isZarr = zarrFolderOf(input) !== undefined;
  const isFile = !isArrayName(input) && !isFolder(input) && !isZarr;
  const format = isFile ? await examine(location.file, (own) => own) : undefined;
  if (format === HDF5) {
    return reuse(
      context,
      ['scan', location, paths],
      (own) => hdf5Parts(own, location, paths),
      ({ absentFiles }) => absentFiles,
    );
  }
  const [named] = Object.entries(paths).find(([, path]) => path !== undefined) ?? [];
  if (named) throw new InputError(`${flagOf(named)} is for HDF5 files, and ${input} is none.`);
  if (isZarr) return { ...(await bareImages(context, input, [input])), flats: [], isBare: true };
  if (format === TXRM) return zeissParts(context, input);
  if (isFile && !format && isScannerSettings(input)) return scannerParts(context, input);
  const settings = isFolder(input) && !isReference ? await settingsIn(input) : undefined;
  if (settings !== undefined) {
    context.notice(`${input} is read as ${settings} describes it, with a cone beam.`);
    return scannerParts(context, settings);
  }
  if (isFolder(input)) return folderParts(context, input, isReference);
  if (isFile) context.addInputs([location.file]);
  return { ...(await bareImages(context, input, [input])), flats: [], isBare: true };
}
