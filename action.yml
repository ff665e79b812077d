name: git verify-chain
description: Prove the mechanical commits of a pull request, and show what is left to read.

inputs:
  base:
    description: The revision that the chain diverged from. If it is empty, the action only builds the tool.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  head:
    description: The chain's last commit.
    default: ${{ github.event.pull_request.head.sha || 'HEAD' }}
  options:
    description: More options for the main command, one on each line.
    default: ""
  artifact:
    description: The name under which the review page is uploaded.
    default: verify-chain-review

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/step.sh" key
    # Restored and saved apart, because the joint action saves nothing when a chain fails.
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/verify-chain/bin
        key: ${{ steps.source.outputs.key }}
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/step.sh" install
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/verify-chain/bin
        key: ${{ steps.source.outputs.key }}
    - if: inputs.base != ''
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        OPTIONS: ${{ inputs.options }}
      run: bash "$GITHUB_ACTION_PATH/action/step.sh" verify
    - id: review
      if: ${{ !cancelled() && inputs.base != '' && steps.install.outcome == 'success' }}
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
      run: bash "$GITHUB_ACTION_PATH/action/step.sh" review
    - if: ${{ !cancelled() && steps.review.outcome == 'success' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/verify-chain/review.html
        overwrite: true
