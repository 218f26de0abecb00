import { wrote, type Facts } from '../../report.js';
import type { CompileResult } from './schema.js';

export function report({ label, messages }: CompileResult, facts: Facts): string[] {
  const lines = messages.map(({ type, message, lineNum, linePos }) => {
    const place = lineNum > 0 ? `:${lineNum}:${linePos}` : '';
    return `${label}${place}: ${type}: ${message}`;
  });
  return [...(lines.length > 0 ? lines : [`${label} compiles.`]), ...wrote(facts)];
}
