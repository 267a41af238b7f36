# Your own hook may go by its name or its neighbours, so it runs in a passing likeness of this folder.
hooks=$(CDPATH='' cd -P "$(dirname "$0")" && pwd)
kept=$hooks/@KEPT@
if [ -x "$kept" ]; then (
  likeness=$(mktemp -d "$hooks.XXXXXX") || exec "$kept" "$@"
  trap 'rm -rf "$likeness"' EXIT
  trap 'exit 1' HUP INT TERM
  echo '*' >"$likeness/.gitignore"
  cp -Pp "$kept" "$likeness/$(basename "$0")"
  ln -s "$hooks"/* "$hooks"/.[!.]* "$likeness" 2>/dev/null
  "$likeness/$(basename "$0")" "$@"
) || exit; fi
