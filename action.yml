name: gitmem review
description: Report the memories that a pull request adds, changes, retires and makes stale.
branding:
  icon: book-open
  color: orange

inputs:
  comment:
    description: Keep the report in one comment on the pull request.
    default: "true"
  token:
    description: Reads the repository, and writes the comment if it may.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    # That Python finds its library unaided only under /opt/hostedtoolcache, which a container or a self-hosted runner
    # may lack. The path goes to our steps alone, so that the job's own Python stays as it is.
    - id: install
      name: Install gitmem
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        echo "libraries=$LD_LIBRARY_PATH" >>"$GITHUB_OUTPUT"
        "$PYTHON" -m venv "$RUNNER_TEMP/gitmem"
        "$RUNNER_TEMP/gitmem/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Fetch the pull request and the memories
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
      run: bash "$GITHUB_ACTION_PATH/action/fetch.sh" "$RUNNER_TEMP/gitmem-review"

    - name: Write the summary and the annotations
      shell: bash
      env:
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        # A fork's branch may have the name of one of ours, whose memories are not its own.
        BRANCH: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.head_ref || '' }}
      run: |
        cd "$RUNNER_TEMP/gitmem-review"
        review() { "$RUNNER_TEMP/gitmem/bin/git-mem" review "origin/$GITHUB_BASE_REF" --head="$BRANCH" --format "$1"; }
        review markdown >"$RUNNER_TEMP/gitmem-review.md"
        review json >"$RUNNER_TEMP/gitmem-review.json"
        cat "$RUNNER_TEMP/gitmem-review.md" >>"$GITHUB_STEP_SUMMARY"
        review github

    - name: Update the comment
      if: inputs.comment == 'true'
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        cd "$RUNNER_TEMP"
        gitmem/bin/python "$GITHUB_ACTION_PATH/action/comment.py" gitmem-review.md gitmem-review.json
