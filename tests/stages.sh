# shellcheck shell=sh
# What tests/run, tests/slow and .ci/run share.  Source it at the top of the tree.

. contrib/setup.sh

status=0
stage_times=

# stage TITLE COMMAND...: runs it, and notes its time.  A failure sets status, and stops nothing.
stage() {
    say "$1"
    title=$1 began=$(date +%s) ending=
    shift
    "$@" || status=1 ending=": FAILED"
    stage_times=$(printf '%s\n%6d s  %s' "$stage_times" $(($(date +%s) - began)) "$title$ending")
}

finish() {
    printf '%s\n\n' "$stage_times" >&2
    exit $status
}

# build FOLDER [TARGET...]: beside other targets say all-am, since "all" starts a second make that
# would race with the first.
build() {
    make_in "$1" built-sources && make_in "$@"
}

# end_to_end BUILD PYTEST-ARGUMENT...: many tests wait on purpose, so there are more workers than
# cores.
end_to_end() (
    export UNSEEN_BUILD="$1"
    shift
    "$venv/bin/pytest" --quiet --numprocesses=$((cores * 2)) --dist=worksteal "$@"
)
