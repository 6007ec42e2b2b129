name: savemend
description: Fix TensorFlow/Keras code that won't save, verify the fix, and publish it to the pull request.

inputs:
  job:
    description: "`prepare` in the read-only job, and `publish` in the one that can write."
    required: true
  verify:
    description: "For `prepare`: a shell command that saves the model. Without it, fixes are labelled as not verified."
    default: ""
  baseline:
    description: "For `prepare`, with `verify`: a shell command that runs the old code in its own environment."
    default: ""
  args:
    description: "For `prepare`: more arguments for `savemend bot prepare`, split at white space."
    default: ""
  mode:
    description: "For `publish`: how to answer a pull request, `suggest` or `commit`."
    default: suggest
  token:
    description: "For `publish`: a token that can write contents and pull requests."
    default: ${{ github.token }}

# Inputs reach the scripts as variables, so that none is ever read as shell code.
runs:
  using: composite
  steps:
    - name: Check the inputs
      if: inputs.job != 'prepare' && inputs.job != 'publish'
      shell: bash
      run: |
        echo "::error title=savemend::The input job must be prepare or publish."
        exit 2

    # savemend gets a Python of its own, and leaves the project's on PATH for the verify command.
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install savemend
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        LD_LIBRARY_PATH="$(dirname "$PYTHON")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export LD_LIBRARY_PATH
        "$PYTHON" -I -m venv "$RUNNER_TEMP/savemend-env"
        "$RUNNER_TEMP/savemend-env/bin/python" -I -m pip install --quiet \
          --constraint "$GITHUB_ACTION_PATH/constraints/tools.txt" "${GITHUB_ACTION_PATH}[bot]"

    - name: Prepare
      if: inputs.job == 'prepare'
      shell: bash
      env:
        SAVEMEND_VERIFY: ${{ inputs.verify }}
        SAVEMEND_BASELINE: ${{ inputs.baseline }}
        SAVEMEND_ARGS: ${{ inputs.args }}
      run: |
        read -r -d '' -a arguments <<< "$SAVEMEND_ARGS" || true
        "$GITHUB_ACTION_PATH/action/savemend" bot prepare --artifact "$RUNNER_TEMP/savemend-artifact" \
          ${SAVEMEND_VERIFY:+--verify "$SAVEMEND_VERIFY"} \
          ${SAVEMEND_BASELINE:+--baseline "$SAVEMEND_BASELINE"} "${arguments[@]}"

    - if: inputs.job == 'prepare'
      uses: actions/upload-artifact@v7
      with:
        name: savemend
        path: ${{ runner.temp }}/savemend-artifact
        if-no-files-found: error
        overwrite: true

    - if: inputs.job == 'publish'
      uses: actions/download-artifact@v8
      with:
        name: savemend
        path: ${{ runner.temp }}/savemend-artifact
        run-id: ${{ github.event.workflow_run.id || github.run_id }}
        github-token: ${{ github.event.workflow_run && inputs.token || '' }}

    - name: Publish
      if: inputs.job == 'publish'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        SAVEMEND_MODE: ${{ inputs.mode }}
      run: |
        "$GITHUB_ACTION_PATH/action/savemend" bot publish --artifact "$RUNNER_TEMP/savemend-artifact" \
          --mode "$SAVEMEND_MODE"
