#!/usr/bin/env bash
# A build from a git URL, with Clang, whose source and build directories are gone before it runs.
. tests/package/lib.sh

# A repository of the working tree, so that uncommitted changes are tested too.
repository=$scratch/visbench.git
git init --quiet --bare "$repository"
git --git-dir "$repository" --work-tree . add --all
git --git-dir "$repository" --work-tree . -c user.name=test -c user.email=test@localhost -c commit.gpgSign=false \
    commit --quiet --message snapshot

clone="$scratch/my clone"
git clone --quiet "file://$repository" "$clone"

# scripts/bench makes that build, from another directory and with a relative output path.
mkdir "$scratch/work"
cd "$scratch/work"
CC=clang CFLAGS=-Werror expect_status 0 "$clone/scripts/bench" --quick --filter '^page/bulk-hinted/' \
    -o 'my result.json' --label -other
expect_text "$scratch/out" bulk-hinted
jq -e '.context | .label == "-other" and (.build.compiler | test("clang"; "i"))' 'my result.json' >/dev/null ||
    fail "scripts/bench lost its arguments or the compiler"
expect_text 'my result-report/index.html' bulk-hinted

expect_status 0 "$clone/scripts/bench" --quick --filter '^page/bulk-hinted/auto/'
expect_text "$clone"/results/local/*-report/index.html bulk-hinted
expect_refusal no-such-suite "$clone/scripts/bench" no-such-suite

cmake --install "$clone/build" --prefix "$scratch/prefix" >/dev/null
rm -rf "$clone"
try_program "$scratch/prefix"
