# `goreleaser release --snapshot --clean` puts the archives in dist/.
version: 2
project_name: marquee

before:
  hooks:
    - sh -c 'deploy/notices.sh > THIRD_PARTY_LICENSES.txt'

builds:
  - env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    files: [README.md, CHANGELOG.md, LICENSE, THIRD_PARTY.md, THIRD_PARTY_LICENSES.txt, config.yaml, deploy/alerts.yml, docs]

changelog:
  disable: true

release:
  disable: true
