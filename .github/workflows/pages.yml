# In the repository's Settings, under Pages, set Source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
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
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install Pullbook
        run: |
          python -m pip install --requirement requirements.txt
          python -m pip install --no-deps --no-build-isolation .
      - uses: actions/cache@v5
        with:
          path: |
            .cache/pullbook
            seeds/synced
          key: pullbook-${{ github.run_id }}
          restore-keys: pullbook-
      - name: Sync
        continue-on-error: true # pages say how fresh they are, so an older history is still worth publishing
        timeout-minutes: 30
        run: pullbook sync
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - id: pages
        uses: actions/configure-pages@v6
      - name: Build
        run: pullbook build
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}/
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deployment
        uses: actions/deploy-pages@v5
