name: Pullbook
description: Mark the lines of your code that an upgrade of a dependency breaks.

inputs:
  directory:
    description: The folder of code to check.
    default: .
  probable:
    description: Set to true to also list the lines that only may break.
    default: "false"
  token:
    description: Reads the dependencies' repositories. The job's own token reads no other private one.
    default: ${{ github.token }}
  share-cache:
    description: >-
      Set to true to also save the cache outside pull requests, where all pull requests can read it, even those
      from forks. It holds the source of the dependencies, private ones too.
    default: "false"
  python-version:
    description: The Python that runs Pullbook, 3.11 or later. The job's own Python stays as it is.
    default: "3.11"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    # With -I, no file of the checkout can stand in for venv or pip.
    - name: Install Pullbook
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/pullbook-venv"
        "$RUNNER_TEMP/pullbook-venv/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    # The folder is the job's own, since the home folder of a self-hosted runner has other jobs' clones.
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/pullbook-cache/pullbook
        key: pullbook-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: pullbook-${{ runner.os }}-
    - name: Check
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        PROBABLE: ${{ inputs.probable }}
        BASE: ${{ github.event_name == 'pull_request' && github.event.pull_request.base.sha || '' }}
        GITHUB_TOKEN: ${{ inputs.token }}
        XDG_CACHE_HOME: ${{ runner.temp }}/pullbook-cache
      run: |
        check=("$RUNNER_TEMP/pullbook-venv/bin/pullbook" check)
        if [ "$PROBABLE" = true ]; then check+=(--probable); fi
        if [ -n "$BASE" ]; then
          check+=(--base "$BASE")
          shallow=$(git -C "$DIRECTORY" rev-parse --is-shallow-repository)
          if [ "$shallow" = true ] && ! git -C "$DIRECTORY" cat-file -e "$BASE^{commit}" 2>/dev/null; then
            git -C "$DIRECTORY" fetch --quiet --no-tags --no-recurse-submodules --depth=1 origin "$BASE" || {
              echo "::error::The base commit could not be fetched. Give actions/checkout 'fetch-depth: 0'."
              exit 1
            }
          fi
        fi
        status=0
        "${check[@]}" --format github -- "$DIRECTORY" || status=$?
        "${check[@]}" --format markdown --offline -- "$DIRECTORY" >> "$GITHUB_STEP_SUMMARY" || true
        exit "$status"
    # What a pull request saves, only that pull request can read. What a branch saves, forks can read too.
    - if: ${{ !cancelled() && steps.cache.outcome == 'success' && (github.event_name == 'pull_request' || inputs.share-cache == 'true') }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/pullbook-cache/pullbook
        key: ${{ steps.cache.outputs.cache-primary-key }}
