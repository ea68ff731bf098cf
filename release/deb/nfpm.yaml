# release/build runs this in the folder of a target's archive, with these files added.
name: evenkeel
arch: ${GOARCH}
version: ${VERSION}
section: net
priority: optional
maintainer: The Evenkeel authors
license: Apache-2.0
description: |
  Delivery quotes, phone numbers, events and a gateway for a marketplace
  One binary for a marketplace's busiest requests, with tools that load-test
  and diagnose any Go service and its PostgreSQL pools.
depends: [passwd]
recommends: [ca-certificates]
contents:
  - {src: evenkeel, dst: /usr/bin/evenkeel}
  - {src: evenkeel.service, dst: /usr/lib/systemd/system/evenkeel.service, file_info: {mode: 0644}}
  - {src: lay-out, dst: /usr/share/evenkeel/lay-out, file_info: {mode: 0755}}
  - {src: completions/evenkeel.bash, dst: /usr/share/bash-completion/completions/evenkeel}
  - {src: completions/evenkeel.zsh, dst: /usr/share/zsh/vendor-completions/_evenkeel}
  - {src: completions/evenkeel.fish, dst: /usr/share/fish/vendor_completions.d/evenkeel.fish}
  - {src: LICENSE, dst: /usr/share/doc/evenkeel/copyright}
  - {src: "*.md", dst: /usr/share/doc/evenkeel/}
  - {src: docs, dst: /usr/share/doc/evenkeel/docs, type: tree}
  - {src: deploy, dst: /usr/share/doc/evenkeel/deploy, type: tree}
  - {src: examples, dst: /usr/share/doc/evenkeel/examples, type: tree}
  - {src: third-party, dst: /usr/share/doc/evenkeel/third-party, type: tree}
scripts: {postinstall: postinst, preremove: prerm, postremove: postrm}
