"""A differential fuzzer for the plugin. See docs/internals/fuzzing.md."""
