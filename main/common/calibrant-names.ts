export const CALIBRANT_NAMES = ['CeO2', 'LaB6', 'Si', 'Al2O3', 'AgBh'] as const;

export type CalibrantName = (typeof CALIBRANT_NAMES)[number];

/** In any case, with subscripts or without, and by pyFAI's name for corundum. Undefined for a file's name. */
export function calibrantNamed(text: string): CalibrantName | undefined {
  const plain = text
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/^alpha_/, '');
  return CALIBRANT_NAMES.find((name) => name.toLowerCase() === plain);
}
