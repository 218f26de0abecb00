import { z } from 'zod';
import type { JobKind } from '../kind.js';

const schema = z.strictObject({});

export type DoctorResult = Record<string, never>;

export const doctor: JobKind<typeof schema> = { summary: 'not built yet', schema };
