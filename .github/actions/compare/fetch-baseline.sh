#!/usr/bin/env bash
# Puts into baseline/ the records of the last run on the main branch that still has any.
set -euo pipefail

# The event matters: a fork's pull request can come from a branch called main too.
runs=$(gh run list --repo "$GITHUB_REPOSITORY" --workflow "$WORKFLOW" --branch main \
  --event "$EVENT" --status completed --limit 20 --json databaseId --jq '.[].databaseId')
for run in $runs; do
  # Asked apart from the download, so that a failure of GitHub is never taken for "none".
  kept=$(gh api "repos/$GITHUB_REPOSITORY/actions/runs/$run/artifacts?name=records" \
    --jq '[.artifacts[] | select(.expired | not)] | length')
  if [[ $kept != 0 ]]; then
    gh run download "$run" --repo "$GITHUB_REPOSITORY" --name records --dir baseline
    echo "The baseline is run $run."
    exit
  fi
done
echo "::notice::No earlier run on main has records, so nothing is compared."
