#!/usr/bin/env bash
# Prints the licences and notices of everything that is built into the binary.
set -euo pipefail
cd "$(dirname "$0")/.."

show() { printf '\n\n======== %s ========\n\n' "$1" && cat "$2"; }

echo "Marquee includes the following software."
show "The Go standard library" "$(go env GOROOT)/LICENSE"
for system in linux darwin; do
  GOOS=$system CGO_ENABLED=0 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' .
done | sort -u | while read -r module version dir; do
  files=$(find "$dir" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) | sort)
  [ -n "$files" ] || { echo "$module has no licence file" >&2 && exit 1; }
  while read -r file; do show "$module $version: ${file##*/}" "$file"; done <<<"$files"
done
find web -ipath '*licen[cs]e*' -type f -not -path '*/node_modules/*' | sort | while read -r file; do show "$file" "$file"; done
