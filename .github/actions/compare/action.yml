name: Compare with the main branch
description: Gathers the rows' records, compares them with an earlier run's, and uploads the report.
inputs:
  workflow: {description: The file of the workflow whose runs are baselines., required: true}
  event: {description: The event that those runs had., required: true}
  accept: {description: With true a regression is shown and fails nothing., default: "false"}
runs:
  using: composite
  steps:
    - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: row-*
        merge-multiple: true
        path: results
    - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: records
        path: results
        if-no-files-found: error
        overwrite: true
    - name: Fetch the baseline
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        WORKFLOW: ${{ inputs.workflow }}
        EVENT: ${{ inputs.event }}
      run: bash "$GITHUB_ACTION_PATH/fetch-baseline.sh"
    - name: Compare
      shell: bash
      env:
        ACCEPT: ${{ inputs.accept }}
      run: bash "$GITHUB_ACTION_PATH/compare.sh"
    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: report
        path: report
        overwrite: true
