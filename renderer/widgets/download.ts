import { csvLine } from '../../main/common/csv.js';
import { beside } from '../../main/common/file-names.js';
import { fileName } from '../format.js';

function save(name: string, blob: Blob): void {
  const link = Object.assign(document.createElement('a'), {
    download: name,
    href: URL.createObjectURL(blob),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** `data` is the path of what the export shows. */
function fileNameOf(title: string, ending: string, data: string | undefined): string {
  const own = `${title.toLowerCase().replace(/[^a-z\d.]+/g, '-')}.${ending}`;
  return data === undefined ? own : fileName(beside(data, `_${own}`));
}

export function savePng(
  title: string,
  canvas: HTMLCanvasElement | null | undefined,
  data?: string,
): void {
  canvas?.toBlob((blob) => blob && save(fileNameOf(title, 'png', data), blob));
}

export function saveCsv(
  title: string,
  headings: readonly string[],
  columns: readonly ArrayLike<number | null | undefined>[],
  data?: string,
): void {
  const rows = Array.from(columns[0], (_, row) => columns.map((column) => column[row] ?? null));
  save(
    fileNameOf(title, 'csv', data),
    new Blob([headings, ...rows].map(csvLine), { type: 'text/csv' }),
  );
}
