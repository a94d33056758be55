name: boxeval check
description: Fail a job when an object detector's metrics miss a floor or drop from a baseline
branding:
  icon: check-square
  color: blue

inputs:
  ground-truth:
    description: The ground truth's file or directory
    required: true
  predictions:
    description: The predictions' file or directory; for several shards, one a line
    required: true
  baseline:
    description: A report saved by `boxeval eval --json`
  rules:
    description: A JSON file of rules
  options:
    description: More options of `boxeval check`. Quotes group words; nothing is expanded.
  command:
    description: An installed boxeval to run. By default the action builds its own once, and caches it.

outputs:
  result:
    description: passed, failed (a rule does not hold) or error (the rules could not be applied)
    value: ${{ steps.check.outputs.result }}

runs:
  using: composite
  steps:
    - id: key
      if: inputs.command == ''
      shell: bash
      run: echo "value=boxeval-$("$GITHUB_ACTION_PATH/tools/cache-command" --key)" >>"$GITHUB_OUTPUT"
    - id: restore
      if: inputs.command == ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/boxeval-cache
        key: ${{ steps.key.outputs.value }}
    - if: inputs.command == ''
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/tools/cache-command" "$RUNNER_TEMP/boxeval-cache"
    # Before the check, since a job that fails saves no cache at its end.
    - if: inputs.command == '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/boxeval-cache
        key: ${{ steps.key.outputs.value }}
    - id: check
      shell: bash
      # Inputs go through the environment: in the script's text they would be run as code.
      env:
        INPUT_GROUND_TRUTH: ${{ inputs.ground-truth }}
        INPUT_PREDICTIONS: ${{ inputs.predictions }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_COMMAND: ${{ inputs.command }}
      run: '"$GITHUB_ACTION_PATH/tools/action"'
