/** What a calibration can find, by the names of a PONI file. rot3 does not show in rings. */
export const FIGURES = ['distance', 'poni1', 'poni2', 'rot1', 'rot2', 'wavelength'] as const;

export type Figure = (typeof FIGURES)[number];
