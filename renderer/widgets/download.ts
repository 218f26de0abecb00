import { csvLine } from '../../main/common/csv.js';

function save(name: string, blob: Blob): void {
  const link = Object.assign(document.createElement('a'), {
    download: name,
    href: URL.createObjectURL(blob),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function fileNameOf(title: string, ending: string): string {
  return `${title.toLowerCase().replace(/[^a-z\d]+/g, '-')}.${ending}`;
}

export function savePng(title: string, canvas: HTMLCanvasElement | null | undefined): void {
  canvas?.toBlob((blob) => blob && save(fileNameOf(title, 'png'), blob));
}

export function saveCsv(
  title: string,
  headings: readonly string[],
  columns: readonly ArrayLike<number | null>[],
): void {
  const rows = Array.from(columns[0], (_, row) => columns.map((column) => column[row]));
  save(fileNameOf(title, 'csv'), new Blob([headings, ...rows].map(csvLine), { type: 'text/csv' }));
}
