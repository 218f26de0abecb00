import { z } from 'zod';
import type { JobKind } from '../kind.js';

const schema = z.strictObject({});

export type AlignResult = Record<string, never>;

export const align: JobKind<typeof schema> = { summary: 'not built yet', schema };
