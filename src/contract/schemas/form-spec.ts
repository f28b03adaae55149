import * as z from 'zod';
import type { FormField } from '../form.ts';

export const fieldsSchema: z.ZodType<FormField[]> = z.array(
  z.looseObject({ type: z.string(), key: z.string().optional() }),
);
