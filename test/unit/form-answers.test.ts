import { describe, expect, test } from 'vitest';
import { checkValues } from '../../src/contract/form-answers.ts';
import { readNumber } from '../../web/form/read-number.ts';

const problemOf = (field, value) => checkValues([{ key: 'k', ...field }], { k: value }).problems[0]?.message;

describe('answers', () => {
  test('every answerable key is present, in field order', () => {
    const types = [
      'text',
      'textarea',
      'number',
      'select',
      'multiselect',
      'radio',
      'checkbox',
      'slider',
      'file',
      'date',
    ];
    const fields = [
      { type: 'markdown', key: 'intro', text: 'Hello' },
      ...types.map((type) => ({ type, key: type, options: ['a'] })),
      { type: 'text', key: 'constructor' },
    ];
    const { values, problems } = checkValues(fields, { date: '', text: '  ' });
    expect(problems).toEqual([]);
    expect(JSON.stringify(values)).toBe(
      '{"text":null,"textarea":null,"number":null,"select":null,"multiselect":[],"radio":null,"checkbox":false,"slider":null,"file":[],"date":null,"constructor":null}',
    );
  });

  const options = ['a', { value: 'b', label: 'B' }];

  test.each([
    [{ type: 'number', required: true }, 0],
    [{ type: 'checkbox', required: true }, false],
    [{ type: 'number', step: 0.1 }, 0.3],
    [{ type: 'number', step: 0.01 }, 123_456_789.01],
    [{ type: 'slider', min: 1, step: 2 }, 5],
    [{ type: 'text', max: 2 }, '🚀🚀'],
    [{ type: 'radio', options, required: true }, 'my own'],
    [{ type: 'select', options, other: true }, 'my own'],
    [{ type: 'multiselect', options, required: true }, ['a', 'b', 'my own']],
    [{ type: 'date' }, '2028-02-29'],
  ])('%j takes %j', (field, value) => {
    expect(problemOf(field, value)).toBeUndefined();
  });

  test.each([
    [{ type: 'text', required: true }, ' ', 'is required'],
    [{ type: 'text' }, 'a\0', 'NUL'],
    [{ type: 'number' }, '3', 'must be a number'],
    [{ type: 'number', min: 0 }, -1, 'at least 0'],
    [{ type: 'slider' }, 101, 'at most 100'],
    [{ type: 'slider', min: 1, step: 2 }, 4, 'steps of 2 from 1'],
    [{ type: 'radio', options }, 'B', 'one of its options'],
    [{ type: 'select', options, required: true, other: false }, 'my own', 'one of its options'],
    [{ type: 'multiselect', options, required: true }, [], 'is required'],
    [{ type: 'multiselect', options, required: true }, ['x', 'y'], 'only one answer outside'],
    [{ type: 'multiselect', options, max: 1 }, ['a', 'b'], 'at most 1 choice'],
    [{ type: 'checkbox' }, 'true', 'true or false'],
    [{ type: 'date' }, '2027-02-29', 'must be a date'],
    [{ type: 'date', min: '2027-01-01' }, '2026-12-31', '2027-01-01 or later'],
    [{ type: 'file' }, ['/etc/hosts'], 'file ids'],
  ])('%j refuses %j', (field, value, message) => {
    expect(problemOf(field, value)).toContain(message);
  });

  test('a key that the form lacks is refused', () => {
    expect(checkValues([{ type: 'text', key: 'a' }], { b: 1 }).problems).toMatchObject([{ key: 'b' }]);
  });
});

describe('a typed number', () => {
  const [point, comma] = [() => '.', () => ','];

  test.each([
    ['1,5', 1.5],
    ['1.5', 1.5],
    ['0,125', 0.125],
    [',5', 0.5],
    ['−3,25', -3.25],
    ['1 234,5', 1234.5],
    ['1.234,5', 1234.5],
    ['1,234.5', 1234.5],
    ['1,234,567', 1_234_567],
    ['1234,567', 1234.567],
    ['１２', 12],
  ])('%s is %d in any region', (typed, value) => {
    expect([readNumber(typed, point), readNumber(typed, comma)]).toEqual([value, value]);
  });

  test("three digits after the region's own mark are decimals, and after the other are asked about", () => {
    expect([readNumber('1,234', comma), readNumber('1.234', point)]).toEqual([1.234, 1.234]);
    expect(readNumber('1,234', point).problem).toContain('1234 or 1.234');
    expect(readNumber('1.234', comma).problem).toContain('1234 or 1,234');
  });

  test.each(['', '-', '1,2,3', '0x10', '12 kg', '1 2', '12345678901234567890'])('%j is no number', (typed) => {
    expect(readNumber(typed)).toHaveProperty('problem');
  });
});
