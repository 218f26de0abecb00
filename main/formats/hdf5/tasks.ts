// What a worker does with HDF5 files.
export { readAxes } from './axes.js';
export { createHdf5, writeFrame } from './create.js';
export { decodeDataset } from './dataset.js';
export { readDetectorFile } from './pixel-corners.js';
export { describeScan, readQuantity } from './scan-layout.js';
export { describeSweep } from './sweep-layout.js';
export { writtenFrames } from './written-frames.js';
export { classify, readString } from './classify.js';
