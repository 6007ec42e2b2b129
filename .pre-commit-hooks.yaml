# Serial, because savemend indexes the whole project once, and one fix may span several files.
- id: savemend-check
  name: savemend check
  description: Report code that stops a TensorFlow/Keras model from saving.
  entry: savemend check
  language: python
  types_or: [python, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: savemend-fix
  name: savemend fix
  description: Rewrite code that stops a TensorFlow/Keras model from saving. The fixes are not verified.
  entry: savemend fix
  language: python
  types_or: [python, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
