import { z } from 'zod';
import type { JobKind } from '../kind.js';

const schema = z.strictObject({});

export type MatchResult = Record<string, never>;

export const match: JobKind<typeof schema> = { summary: 'not built yet', schema };
