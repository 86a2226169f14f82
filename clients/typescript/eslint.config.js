// For all scripts of the project. `npm run lint` runs it from the top level, which the patterns start from.
import js from "@eslint/js";
import ts from "typescript-eslint";

export default [
  { ignores: [".tools/", "build/", "fuzz/", "target/", "clients/typescript/dist/"] },
  js.configs.recommended,
  ...ts.configs.strict.map(config => ({ ...config, files: ["**/*.ts"] })),
  {
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 120],
      "no-shadow": "error",
      // tsc checks the sources' names, and running the tests checks theirs.
      "no-undef": "off",
      "no-var": "error",
      "prefer-const": "error",
      // The user's text must never be read as markup.
      "no-restricted-properties": [
        "error", { property: "innerHTML" }, { property: "outerHTML" }, { property: "insertAdjacentHTML" },
      ],
    },
  },
];
