import js from "@eslint/js";

export default [
    { ignores: ["**/vendor/", "bench/", "build*/"] },
    js.configs.recommended,
    {
        rules: {
            "no-undef": "off", // tsc checks names, and knows the browser's
            eqeqeq: "error",
            "prefer-const": "error",
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML", "html"].map((property) => ({
                    property,
                    message: "Names come from the traced program and must stay text.",
                })),
            ],
        },
    },
];
