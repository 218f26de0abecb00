// What a worker does with HDF5 files.
export { createHdf5 } from './create.js';
export { decodeDataset } from './dataset.js';
export { describeScan, readQuantity } from './scan-layout.js';
