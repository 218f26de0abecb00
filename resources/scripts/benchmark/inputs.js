// Simulates the benchmark's inputs. Each is made once, and found again by later runs.
import { existsSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { File } from 'h5wasm/node';
import { SweepSimulator } from '../../../dist/lib/gpu/diffraction/simulate.js';
// For the compression filters.
import '../../../dist/lib/main/formats/hdf5/library.js';

export const SIZES = {
  full: {
    scan: 2048,
    frame: 4096,
    shownFrame: 2048,
    calibrantFrame: 2048,
    filed: 50,
    links: 36,
    cakes: 200,
    wide: [4096, 8192],
  },
  small: {
    scan: 64,
    frame: 256,
    shownFrame: 128,
    calibrantFrame: 400,
    filed: 5,
    links: 2,
    cakes: 2,
    wide: [96],
  },
};

const FILTERS = {
  bitshuffleLz4: { compression: 32008, compression_opts: [0, 2] },
  lzf: { compression: 32000, compression_opts: [] },
};
const BACKGROUND = 1;
/** Frames of the simulation that show no crystal. Its frame 0 does. */
const BLANKS = [3, 7, 11, 15];

function writeFrames(group, name, shape, filter, frameAt) {
  const chunks = [1, ...shape.slice(1)];
  const layout = { shape: chunks, maxshape: shape, chunks, ...filter };
  const dataset = group.create_dataset({ name, data: frameAt(0), ...layout });
  dataset.resize(shape);
  for (let frame = 1; frame < shape[0]; frame++) {
    dataset.write_slice([[frame, frame + 1]], frameAt(frame));
  }
}

function writeFile(path, fill) {
  const file = new File(path, 'w');
  fill(file);
  file.close();
}

export class Inputs {
  constructor(folder, sizes, product) {
    this.folder = folder;
    this.sizes = sizes;
    this.product = product;
  }

  get simulation() {
    const { frame } = this.sizes;
    return { kind: 'crystal', height: frame, width: frame, background: BACKGROUND };
  }

  async sample(name, kind, ...words) {
    const path = join(this.folder, name);
    if (!existsSync(path)) await this.product.run('sample', kind, '--out', path, ...words);
    return path;
  }

  async written(name, fill) {
    const path = join(this.folder, name);
    if (existsSync(path)) return path;
    writeFile(`${path}.partial`, fill);
    renameSync(`${path}.partial`, path);
    return path;
  }

  scan() {
    return this.sample('scan.h5', 'tomo', '--size', this.sizes.scan);
  }

  /** A cube from as many angles as it is wide, with the source two widths away. */
  coneScan(size) {
    return this.sample(`cone-${size}.h5`, 'tomo', '--size', size, '--source-distance', size / 500);
  }

  /** Half as many projections, with few enough counts for LZF to compress them. */
  shortScan() {
    const { scan } = this.sizes;
    return this.sample(
      'short-scan.h5',
      'tomo',
      '--size',
      scan,
      '--frames',
      scan / 2,
      '--flux',
      1000,
    );
  }

  /** The same in LZF chunks of a frame. */
  async compressedScan() {
    const plain = await this.shortScan();
    return this.written('compressed-scan.h5', (file) => {
      const source = new File(plain, 'r');
      const exchange = file.create_group('exchange');
      const data = source.get('exchange/data');
      const frameAt = (frame) => data.slice([[frame, frame + 1]]);
      writeFrames(exchange, 'data', data.shape, FILTERS.lzf, frameAt);
      for (const name of ['data_white', 'data_dark', 'theta']) {
        const { value, shape } = source.get(`exchange/${name}`);
        exchange.create_dataset({ name, data: value, shape });
      }
      source.close();
    });
  }

  /** One frame with spots on a background of about one count, with its mask and a PONI file. */
  frame() {
    const words = ['--size', this.sizes.frame, '--frames', 1, '--flux', BACKGROUND];
    return this.sample('frame.h5', 'crystal', ...words);
  }

  /** A master that links one file of such frames many times. The first in it is the one with spots. */
  async sweep() {
    const { frame: side, filed, links } = this.sizes;
    const frame = await this.frame();
    const frames = await this.written('frames.h5', (file) => {
      const simulator = new SweepSimulator(this.simulation);
      const [hit, ...blanks] = [0, ...BLANKS].map((number) => simulator.frame(number));
      const frameAt = (number) => (number === 0 ? hit : blanks[number % blanks.length]);
      writeFrames(file, 'data', [filed, side, side], FILTERS.bitshuffleLz4, frameAt);
    });
    return this.written('sweep.h5', (file) => {
      const entry = file.create_group('entry');
      entry.create_attribute('NX_class', 'NXentry');
      entry.create_external_link(basename(frame), '/entry/instrument', 'instrument');
      const data = entry.create_group('data');
      for (let link = 1; link <= links; link++) {
        const name = `data_${String(link).padStart(6, '0')}`;
        data.create_external_link(basename(frames), '/data', name);
      }
    });
  }

  calibrantFrame() {
    return this.sample(
      'calibrant.h5',
      'powder',
      '--size',
      this.sizes.calibrantFrame,
      '--frames',
      1,
    );
  }

  shownFrame() {
    return this.sample('shown.h5', 'powder', '--size', this.sizes.shownFrame, '--frames', 1);
  }
}
