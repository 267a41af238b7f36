# Both run the `elbow` on PATH, so that the hooks, the editor and the command line are one version.
- id: elbow
  name: elbow
  description: Refuses a commit inside someone else's lock, and shows what the commit collides with.
  entry: elbow git-hook pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: elbow-intent
  name: elbow intent
  description: Adds the Elbow-Intent trailer to the commit message.
  entry: elbow git-hook commit-msg
  language: system
  stages: [commit-msg]
  minimum_pre_commit_version: "3.2.0"
