/** A file or folder, or with `file.h5::/path` a dataset in a file. */
export interface Location {
  readonly file: string;
  readonly dataset?: string;
}

export function parseLocation(text: string): Location {
  const separator = text.lastIndexOf('::');
  if (separator < 0) return { file: text };
  return { file: text.slice(0, separator), dataset: text.slice(separator + 2) };
}

export function formatLocation({ file, dataset }: Location): string {
  return dataset === undefined ? file : `${file}::${dataset}`;
}
