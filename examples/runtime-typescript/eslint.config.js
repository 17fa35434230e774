import tseslint from "typescript-eslint";

export default [
  { ignores: ["src/generated"] },
  ...tseslint.configs.strictTypeChecked,
  { languageOptions: { parserOptions: { projectService: true } } },
];
