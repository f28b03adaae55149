import type { InputField } from '../../src/contract/form.ts';
import type { Slot } from './draft.ts';

export interface ControlProps<Field extends InputField> {
  slot: Slot<Field>;
  /** Ties the control to its label, help and problem. */
  aria: {
    id: string;
    'aria-labelledby': string;
    'aria-describedby': string | undefined;
    'aria-invalid': true | undefined;
  };
}
