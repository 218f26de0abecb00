# Builds every installer and the npm tarball. A tag such as v0.1.0 also drafts a release of them.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  installers:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Linux that the installers are for, since SQLite is compiled here.
          - system: ubuntu-22.04
            targets: deb AppImage
            install: sudo apt-get update && sudo apt-get install -y ./release/*.deb
            command: /usr/bin/beambench
          - system: windows-2022
            targets: nsis
            install: MSYS_NO_PATHCONV=1 ./release/*-setup.exe /S
            command: C:/Program Files/beambench/bin/beambench.cmd
          - system: macos-15
            targets: dmg
            install: |
              hdiutil attach release/*.dmg -mountpoint image
              cp -R image/beambench.app /Applications
            command: /Applications/beambench.app/Contents/Resources/bin/beambench
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # Node's own build, which goes into the installer.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check the tag against package.json
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
        env:
          npm_config_build_from_source: ${{ runner.os == 'Linux' }}
      - name: Find the Visual C++ runtime
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $library = vswhere -latest -find 'VC/Redist/MSVC/*/x64/*.CRT/vcruntime140.dll' | Select-Object -Last 1
          "BEAMBENCH_VC_RUNTIME=$(Split-Path $library)" >> $env:GITHUB_ENV
      # Not `npm run dist`, whose set-up would give this machine a Vulkan driver of its own.
      - run: npm run build && node resources/installer/dist.js ${{ matrix.targets }}
      - name: Install it
        run: ${{ matrix.install }}
      - name: Check what was installed
        working-directory: ${{ runner.temp }}
        shell: pwsh
        run: |
          foreach ($word in 'doctor', 'demo') {
            & '${{ matrix.command }}' $word
            if ($LASTEXITCODE) { exit $LASTEXITCODE }
          }
      - if: runner.os == 'Linux'
        run: npm pack --pack-destination release
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          if-no-files-found: error
          path: |
            release/*.deb
            release/*.AppImage
            release/*-setup.exe
            release/*.dmg
            release/*.tgz

  draft:
    if: github.ref_type == 'tag'
    needs: installers
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum beambench* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes beambench* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
