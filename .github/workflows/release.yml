name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest image sets the oldest glibc that the binary runs on.
          - { os: ubuntu-22.04, name: linux-x86_64, features: "" }
          - { os: ubuntu-22.04-arm, name: linux-aarch64, features: "" }
          - { os: macos-latest, name: macos-aarch64, features: metal }
          - { os: windows-latest, name: windows-x86_64, features: "" }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Install the build tools
        if: runner.os != 'Windows'
        run: scripts/setup
      - name: Build
        run: |
          rustup update stable --no-self-update
          cargo +stable build --release --locked --features "${{ matrix.features }}"
      - name: Check that it runs
        run: target/release/solscope scan sessions/demo
      - name: Pack
        run: |
          name="solscope-$GITHUB_REF_NAME-${{ matrix.name }}"
          binary=target/release/solscope
          if [ "$RUNNER_OS" = Windows ]; then binary=$binary.exe; fi
          mkdir -p "$name/completions"
          cp -r "$binary" README.md LICENSE docs "$name"
          "$binary" man > "$name/solscope.1"
          for shell in bash zsh fish powershell; do
            "$binary" completions "$shell" > "$name/completions/solscope.$shell"
          done
          tar czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: solscope-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum solscope-*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes \
            solscope-*.tar.gz SHA256SUMS
