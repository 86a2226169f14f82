import js from "@eslint/js";

export default [
  { ignores: [".tools/", "build/", "fuzz/", "target/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 120],
      "no-shadow": "error",
      // tsc checks the page's names, and running the tests checks theirs.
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
