# Publishes the packages for a tag such as v1.0.0, which must be the version in CMakeLists.txt.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  packages:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: The tag names this version
        run: grep -F "project(gpusweep VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: scripts/release
      - run: sudo scripts/test-packages
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes "CHANGELOG.md has the upgrade steps." build-release/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
