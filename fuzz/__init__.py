"""A differential fuzzer for the plugin. See docs/fuzzing.md."""
