#!/usr/bin/env bash
# Makes a repository of its own in the folder given, so that the job's checkout stays as it is.
set -euo pipefail

if [ -z "$HEAD_SHA" ]; then
    echo "::error::gitmem review needs a pull request. Run it on the pull_request event."
    exit 1
fi

git init --quiet --initial-branch=gitmem-review "$1"
cd "$1"
git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
git config gitmem.defaultBranch "$DEFAULT_BRANCH"

# In the environment, so that the token is in no file and on no command line.
credentials=$(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraHeader GIT_CONFIG_VALUE_0="Authorization: Basic $credentials"

git fetch --quiet --no-tags origin "$HEAD_SHA" \
    "+refs/heads/$DEFAULT_BRANCH:refs/remotes/origin/$DEFAULT_BRANCH" \
    "+refs/heads/$GITHUB_BASE_REF:refs/remotes/origin/$GITHUB_BASE_REF"

# The second is for hosts that refuse the first. With neither, the reviewed files are the memories.
for ref in refs/gitmem/memory refs/heads/gitmem-memory; do
    listed=$(git ls-remote origin "$ref")
    if [ -n "$listed" ]; then
        git fetch --quiet --no-tags origin "+$ref:refs/gitmem/memory"
        break
    fi
done

GIT_LFS_SKIP_SMUDGE=1 git checkout --quiet --detach "$HEAD_SHA"
