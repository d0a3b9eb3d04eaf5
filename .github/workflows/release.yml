name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          - os: ubuntu-24.04
            targets: linux-x64-gnu linux-x64-musl linux-arm64-gnu linux-arm64-musl
          - os: macos-15
            targets: darwin-x64 darwin-arm64
          - os: windows-2025
            targets: win32-x64-msvc win32-arm64-msvc
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: node scripts/dist.js build ${{ matrix.targets }}
      - uses: actions/upload-artifact@v4
        with:
          name: binaries-${{ matrix.os }}
          path: |
            npm/*/*.node
            npm/*/spawn-helper
            npm/*/ferropty-holder*
          if-no-files-found: error

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - uses: actions/download-artifact@v4
        with:
          path: npm
          merge-multiple: true
      - run: node scripts/dist.js pack
      # Trusted publishing needs no token, but cannot create a package. The secret is for the first
      # version of each package only, and should not exist otherwise: see docs/contributing.md.
      - run: node scripts/dist.js publish --provenance --access=public
        env:
          NPM_FIRST_PUBLISH_TOKEN: ${{ secrets.NPM_FIRST_PUBLISH_TOKEN }}
