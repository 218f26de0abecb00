import { sep } from 'node:path';
import type { z } from 'zod';
import { isArrayName } from '../common/arrays.js';
import { formatLocation, parseLocation } from '../common/location.js';
import { absolutePath } from '../system/paths.js';
import { infoOf } from './fields.js';
import type { JobKind } from './kind.js';

type Params = Readonly<Record<string, unknown>>;

/** Parameters with `change` applied to each file that they name. */
export function mapPaths(
  kind: JobKind,
  params: Params,
  change: (file: string) => string,
): Record<string, unknown> {
  const changed = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => changed(key, item));
    const type = kind.schema.shape[key] as z.ZodType | undefined;
    if (typeof value !== 'string' || !type || !infoOf(type).isPath?.(value)) return value;
    if (isArrayName(value)) return value;
    const { file, dataset } = parseLocation(value);
    return formatLocation({ file: change(file), dataset });
  };
  return Object.fromEntries(
    Object.entries(params).map(([key, value]) => [key, changed(key, value)]),
  );
}

/** Parameters with their paths made absolute, so that they mean the same from any folder. */
export function withAbsolutePaths(
  kind: JobKind,
  params: Params,
  folder = process.cwd(),
): Record<string, unknown> {
  return mapPaths(
    kind,
    params,
    (file) => absolutePath(file, folder) + (/[/\\]$/.test(file) ? sep : ''),
  );
}

/** The parameter whose file or array a message names first. */
export function fieldNamedIn(message: string, kind: JobKind, params: Params): string | undefined {
  const mentions = Object.entries<z.ZodType>(kind.schema.shape).flatMap(([key, type]) =>
    [params[key]].flat().flatMap((value) => {
      if (typeof value !== 'string' || !infoOf(type).isPath?.(value)) return [];
      const { file } = parseLocation(value);
      return message.includes(file)
        ? [{ key, at: message.indexOf(file), length: file.length }]
        : [];
    }),
  );
  // A folder's name is also the start of its files' names.
  return mentions.sort((a, b) => a.at - b.at || b.length - a.length).at(0)?.key;
}
