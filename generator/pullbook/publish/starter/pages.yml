# In the repository's Settings, under Pages, set Source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main, master]
  # In a public repository, GitHub turns this off after 60 days without activity. See the Actions tab.
  schedule:
    - cron: "23 5 * * *"
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      # If `stack` names files of another repository, such as ../train/uv.lock, bring it with these steps.
      # - uses: actions/checkout@v7
      #   with:
      #     repository: OWNER/train
      #     path: .stack
      #     token: ${{ secrets.PULLBOOK_TOKEN || github.token }}
      #     persist-credentials: false
      # - run: mv .stack ../train
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install Pullbook
        run: python -m pip install .github/pullbook/pullbook-*.whl
      # A change to the settings or to a committed seeds/synced starts a new cache, so the old cannot undo it.
      - id: cache
        uses: actions/cache/restore@v5
        with:
          path: |
            .cache/pullbook/clones
            .cache/pullbook/visibility/public
            .cache/pullbook/etags.json
            seeds/synced
          key: synced-${{ hashFiles('*.yml', '*.yaml', 'seeds/synced/**') }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: synced-${{ hashFiles('*.yml', '*.yaml', 'seeds/synced/**') }}-
      - name: Sync
        continue-on-error: true # pages say how fresh they are, so an older history is still worth publishing
        timeout-minutes: 30
        run: pullbook sync
        env:
          # The job's own token reads no other private repository. For those, add the secret.
          GITHUB_TOKEN: ${{ secrets.PULLBOOK_TOKEN || github.token }}
      - id: pages
        uses: actions/configure-pages@v6
      - name: Build
        run: pullbook build --skip-unchecked
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}/
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deployment
        uses: actions/deploy-pages@v5
      # Pull requests from forks can read the cache, so it holds only repositories that anyone can read.
      - name: Keep private repositories out of the cache
        shell: bash
        run: |
          shopt -s nullglob dotglob
          rm -rf seeds/synced/uncommitted
          for clone in .cache/pullbook/clones/*/*/*; do
            name=${clone#.cache/pullbook/clones/}
            [ -f ".cache/pullbook/visibility/public/${name%.git}" ] || rm -rf "$clone"
          done
      - uses: actions/cache/save@v5
        with:
          path: |
            .cache/pullbook/clones
            .cache/pullbook/visibility/public
            .cache/pullbook/etags.json
            seeds/synced
          key: ${{ steps.cache.outputs.cache-primary-key }}
