// The makers of fields, from before a field had a label and a role.
import type { z } from 'zod';
import * as fields from '../jobs/fields.js';

export type FieldInfo = Omit<fields.FieldInfo, 'label' | 'role'>;

function described(help: string): fields.Description {
  return { label: help, role: 'method', help };
}

export function field<Type extends z.ZodType>(type: Type, info: FieldInfo): Type {
  return fields.field(type, { ...described(info.help), ...info });
}

export function toggle(help: string, initially = false): z.ZodType<boolean> {
  return fields.toggle(described(help), initially);
}

export function path(help: string, value = 'FILE'): z.ZodType<string> {
  return fields.path({ ...described(help), value });
}

export function paths(help: string, value: string): z.ZodType<string[]> {
  return fields.paths({ ...described(help), value });
}

export function optionalPath(help: string, value = 'FILE'): z.ZodOptional<z.ZodType<string>> {
  return fields.optionalPath({ ...described(help), value });
}
