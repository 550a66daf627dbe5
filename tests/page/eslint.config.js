import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["tests/page/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["tools/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
];
