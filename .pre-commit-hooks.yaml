# Each hook takes the corpus's folders or files in `args`, and reads all of them in one process.
# The changed files alone would not do: rules take evidence from the whole corpus, a document may be
# several files, and a README is no corpus. pre-commit runs no hook for a deleted file, unless the
# hook always runs.

- id: annonorm-validate
  name: annonorm validate
  description: Report every fault of the corpus that `args` names.
  entry: annonorm validate
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: annonorm-normalize
  name: annonorm normalize
  description: Apply the rules and decisions to the corpus that `args` names, in place.
  entry: annonorm normalize --in-place
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: annonorm-normalize-check
  name: annonorm normalize --check
  description: Fail if the rules or decisions would change the corpus that `args` names.
  entry: annonorm normalize --check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
