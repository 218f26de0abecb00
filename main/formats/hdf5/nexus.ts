import { VERSION } from '../../system/installation.js';
import type { Hdf5Item } from './create.js';

type Members = Readonly<Record<string, Hdf5Item>>;

export function nexusGroup(
  nexusClass: string,
  members: Members,
  more: Hdf5Item['attributes'] = {},
): Hdf5Item {
  return { attributes: { NX_class: nexusClass, ...more }, members };
}

/** Says what made a file, and with which parameters. */
export function nexusProcess(record: object, parameters: Members = {}): Hdf5Item {
  return nexusGroup('NXprocess', {
    program: { value: 'beambench' },
    version: { value: VERSION },
    date: { value: new Date().toISOString() },
    parameters: nexusGroup('NXparameters', {
      ...parameters,
      json: { value: JSON.stringify(record) },
    }),
  });
}

/** A file of one entry, whose group `data` viewers open first. */
export function nexusFile(entry: Members): Hdf5Item {
  return nexusGroup(
    'NXroot',
    { entry: nexusGroup('NXentry', entry, { default: 'data' }) },
    { default: 'entry' },
  );
}
