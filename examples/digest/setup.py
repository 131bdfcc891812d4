from setuptools import Extension, setup

setup(name="digest", version="1", ext_modules=[Extension("digest", ["module.c", "digest.c"])])
