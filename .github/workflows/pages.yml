# In the repository's Settings, under Pages, set Source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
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
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install Pullbook
        run: |
          python -m pip install --requirement requirements.txt
          python -m pip install --no-deps --no-build-isolation .
      # A change to the settings or to a committed seeds/synced starts a new cache, so the old cannot undo it.
      - id: cache
        uses: actions/cache/restore@v5
        with:
          path: |
            .cache/pullbook/clones
            .cache/pullbook/store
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
      # Pull requests from forks can read the cache. So everything is set aside, and only what came from a
      # repository that anyone can read is put back. Nothing that rests on your code or files of pins is.
      - name: Choose what to cache
        shell: bash
        run: |
          shopt -s nullglob dotglob
          rm -rf seeds/synced/uncommitted
          mkdir -p .cache/pullbook
          all=$(mktemp -d .cache/all.XXXX)/pullbook
          mv .cache/pullbook "$all"
          mkdir .cache/pullbook
          keep() {
            [ -e "$all/$1" ] || return 0
            mkdir -p ".cache/pullbook/${1%/*}"
            mv "$all/$1" ".cache/pullbook/$1"
          }
          for mark in "$all"/visibility/public/*/*/*; do
            name=${mark#"$all/visibility/public/"}
            keep "visibility/public/$name"
            keep "clones/$name/releases.json"
            keep "store/$name"
            # A clone would show your pin: by a ref, or by holding a commit that no branch or tag has.
            export GIT_DIR=$all/clones/$name.git
            if pin=$(git rev-parse --quiet --verify refs/pullbook/pin 2>/dev/null); then
              git update-ref -d refs/pullbook/pin
              [ -n "$(git for-each-ref --count=1 --contains "$pin")" ] || continue
            fi
            keep "clones/$name.git"
          done
          find .cache/pullbook -exec touch -ach {} + # when a file was last read could show your pin too
          [ ! -f "$all/etags.json" ] || python3 - "$all/etags.json" <<'END'
          import json, os, sys
          def is_public(pull):
              host, owner, name = pull.partition("#")[0].replace(":", "_").split("/")
              return os.path.isdir(f"seeds/synced/{host}/{owner}+{name}.pulls")
          etags = {pull: etag for pull, etag in json.load(open(sys.argv[1])).items() if is_public(pull)}
          json.dump(etags, open(".cache/pullbook/etags.json", "w"))
          END
      - uses: actions/cache/save@v5
        with:
          path: |
            .cache/pullbook/clones
            .cache/pullbook/store
            .cache/pullbook/visibility/public
            .cache/pullbook/etags.json
            seeds/synced
          key: ${{ steps.cache.outputs.cache-primary-key }}
