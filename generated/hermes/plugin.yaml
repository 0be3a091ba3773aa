{
  "name": "tellwire",
  "version": "0.1.0",
  "description": "Gets notices to the right coding agent.",
  "author": "tellwire",
  "kind": "standalone"
}
