// Tables of results: their columns, and the lines of a CSV file.
interface NumberColumn<Row> {
  readonly name: string;
  /** NaN stands for none. */
  number(row: Row): number;
  /** How a file has it; by default with all its digits. */
  readonly text?: (value: number) => string;
}

/** For whole numbers that a double cannot hold. */
interface IntegerColumn<Row> {
  readonly name: string;
  integer(row: Row): bigint;
}

/** A file has these in hexadecimal. */
interface BytesColumn<Row> {
  readonly name: string;
  readonly length: number;
  bytes(row: Row): Buffer;
}

export type Column<Row> = NumberColumn<Row> | IntegerColumn<Row> | BytesColumn<Row>;

export interface TableWriter<Row> {
  /** Each call must be awaited before the next. */
  write(rows: readonly Row[]): Promise<void>;
  finish(): Promise<void>;
}

export function withDecimals(decimals: number): (value: number) => string {
  return (value) => (Number.isNaN(value) ? '' : value.toFixed(decimals));
}

function cellText<Row>(column: Column<Row>, row: Row): string {
  if ('number' in column) return (column.text ?? String)(column.number(row));
  return 'integer' in column ? String(column.integer(row)) : column.bytes(row).toString('hex');
}

export function tableHeader<Row>(columns: readonly Column<Row>[]): string {
  return `${columns.map(({ name }) => name).join()}\n`;
}

export function tableLines<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string {
  const [first, ...others] = columns;
  let text = '';
  for (const row of rows) {
    text += cellText(first, row);
    for (const column of others) text += `,${cellText(column, row)}`;
    text += '\n';
  }
  return text;
}
