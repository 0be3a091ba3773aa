name: Set up Tellwire
description: Installs Python, Tellwire and the plugin's dependencies.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"
    - run: python -m pip install "$TELLWIRE_SOURCE"
      shell: bash
      env:
        TELLWIRE_SOURCE: ".[docs]"
    # A package holds the releases installed here, so pin them in the setting, backports too.
    - name: Install the dependencies setting
      shell: bash
      run: |
        python - > "$RUNNER_TEMP/dependencies.txt" <<'END'
        import pathlib, tomllib
        settings = tomllib.loads(pathlib.Path("pyproject.toml").read_text("utf-8-sig"))
        for requirement in settings["tool"]["tellwire"].get("dependencies", []):
            # Without its marker, since users have other Pythons and systems than this one.
            print(requirement.partition(";")[0])
        END
        python -m pip install --requirement "$RUNNER_TEMP/dependencies.txt"
