name: Test the plugin
description: Runs the project's own tests.
runs:
  using: composite
  steps:
    - run: python -m pip install pytest
      shell: bash
    # pytest exits 5 when the project has no tests.
    - run: python -m pytest --ignore=generated || test $? = 5
      shell: bash
