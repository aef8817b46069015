# docs/deployment.md says how to make a release.
version: 2
project_name: docket

env:
  - CGO_ENABLED=0
  - SOURCE_DATE_EPOCH={{ .CommitTimestamp }}

before:
  hooks:
    # With -trimpath it shares compiled packages with the host's own target.
    - go run -trimpath ./packaging/manuals packaging/build

builds:
  - main: ./cmd/docket
    # .ci/run narrows this line to its own machine.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X docket/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - {src: packaging/build/man, dst: man}
      - {src: packaging/build/completions, dst: completions}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .PackageName }}_{{ .Version }}_{{ .Arch }}"
    description: |-
      security triage desk
      docket puts CVEs, private reports, issues and findings in one inbox with
      their evidence, and records what people decide.
    maintainer: The docket developers
    license: Apache-2.0
    section: utils
    mtime: "{{ .CommitDate }}"
    recommends: [ca-certificates, git]
    suggests: [chromium, poppler-utils]
    contents:
      - {src: packaging/build/man/*, dst: /usr/share/man/man1/}
      - {src: packaging/build/completions/docket.bash, dst: /usr/share/bash-completion/completions/docket}
      - {src: packaging/build/completions/_docket, dst: /usr/share/zsh/vendor-completions/_docket}
      - {src: packaging/build/completions/docket.fish, dst: /usr/share/fish/vendor_completions.d/docket.fish}
      - {src: LICENSE, dst: /usr/share/doc/docket/copyright}
      - {src: "{README,CHANGELOG}.md", dst: /usr/share/doc/docket/}
      - {src: docs, dst: /usr/share/doc/docket/docs, type: tree}
      - {src: packaging/debian/docket.service, dst: /usr/lib/systemd/system/docket.service}
      - {src: packaging/debian/sysusers.conf, dst: /usr/lib/sysusers.d/docket.conf}
      - {src: packaging/debian/docket.yml, dst: /etc/docket/docket.yml, type: config}
      - {src: packaging/debian/secrets.env, dst: /etc/docket/secrets.env, type: config, file_info: {mode: 0600}}
    scripts:
      postinstall: packaging/debian/postinst
      preremove: packaging/debian/prerm
      postremove: packaging/debian/postrm

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .ShortCommit }}"

# CHANGELOG.md is written by hand.
changelog:
  disable: true

# The files stay in dist/: no forge is named.
release:
  disable: true
