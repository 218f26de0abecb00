/** A few neighbouring detector rows, averaged. */
export interface Band {
  /** Its distance from the detector's middle row, in the unit of the columns. */
  readonly height: number;
  /** The attenuation in each projection. */
  readonly profiles: readonly Float32Array[];
}

/** What the axis is found from: some rows of some or all projections. */
export interface Sinograms {
  readonly width: number;
  /** In radians, one for each profile of a band, in any order. */
  readonly angles: readonly number[];
  /** The usual angle between neighbours in the whole scan. */
  readonly step: number;
  readonly bands: readonly Band[];
}
