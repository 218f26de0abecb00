import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const SOURCE = ['gpu/**/*.ts', 'main/**/*.ts', 'renderer/**/*.{ts,tsx}'];

export default typescript.config(
  { ignores: ['dist/', 'release/', 'shaders/sources.ts', 'main/released/names.ts', '.*/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: 'error',
      'max-lines': ['error', 400],
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'ObjectExpression > SpreadElement > ObjectExpression, JSXSpreadAttribute > ObjectExpression',
          message: 'Write the members out, and leave their layout to the formatter.',
        },
        {
          selector:
            "ImportDeclaration[source.value='zod'][importKind='value'] > ImportSpecifier[imported.name='z']",
          message: 'Use `import * as z`. This form makes every program load all of zod.',
        },
      ],
      'prefer-const': ['error', { destructuring: 'all' }],
    },
  },
  {
    files: ['test/**/*.ts'],
    extends: [typescript.configs.recommended],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: SOURCE,
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      'prefer-const': ['error', { destructuring: 'all' }],
    },
  },
  { files: ['gpu/**/*.ts'], rules: { 'no-restricted-globals': ['error', 'process', 'Buffer'] } },
);
