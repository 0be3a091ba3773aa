- id: tellwire-check
  name: generated/ is up to date
  description: Fails if the bundles or pages differ from what the tables and settings generate.
  entry: tellwire generate --check
  language: python
  pass_filenames: false
  always_run: true
