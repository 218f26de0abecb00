/** The pixel types that kernels read directly. The order is that of shaders/lib/samples.wgsl. */
export const SAMPLE_ARRAYS = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
} as const;

export type SampleType = keyof typeof SAMPLE_ARRAYS;
export type Samples =
  Uint8Array | Int8Array | Uint16Array | Int16Array | Uint32Array | Int32Array | Float32Array;

export function bytesPerSample(type: SampleType): number {
  return SAMPLE_ARRAYS[type].BYTES_PER_ELEMENT;
}

/** The value of the shader constant SAMPLE_TYPE. */
export function sampleTypeCode(type: SampleType): number {
  return Object.keys(SAMPLE_ARRAYS).indexOf(type);
}

/** The same memory, read as samples. */
export function viewSamples(type: SampleType, bytes: Uint8Array): Samples {
  const length = Math.floor(bytes.byteLength / bytesPerSample(type));
  return new SAMPLE_ARRAYS[type](bytes.buffer as ArrayBuffer, bytes.byteOffset, length);
}

/** The same memory, read as bytes. */
export function viewBytes(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}
