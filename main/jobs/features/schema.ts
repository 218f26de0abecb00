import { z } from 'zod';
import type { JobKind } from '../kind.js';

const schema = z.strictObject({});

export type FeaturesResult = Record<string, never>;

export const features: JobKind<typeof schema> = { summary: 'not built yet', schema };
