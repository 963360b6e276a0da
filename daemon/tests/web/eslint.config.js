// Run from the top of the repository, which the patterns start from.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["daemon/src/http/page/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["daemon/tests/web/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
