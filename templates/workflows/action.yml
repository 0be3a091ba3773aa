name: Set up Tellwire
description: Installs Python and Tellwire. Add here whatever your extension module imports.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"
    - run: python -m pip install "$TELLWIRE_SOURCE"
      shell: bash
      env:
        TELLWIRE_SOURCE: {requirement}
