#!/usr/bin/env bash
# What the tests of the packages share. Sourced from the repository's root.

repository=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
point=(0.3 1 950)

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# fit_model CURVES TOOL...: fits model.flow, and sets `stress` to the tool's answer at `point`.
fit_model() {
    local curves=$1
    shift
    "$@" fit "$curves" --method arrhenius -o model.flow >fit.log 2>&1 || fail "$* fit: $(cat fit.log)"
    stress=$("$@" eval model.flow --strain "${point[0]}" --rate "${point[1]}" --temperature "${point[2]}" |
        awk -F, 'NR == 2 { print $4 }')
    awk -v stress="$stress" 'BEGIN { exit !(stress + 0 > 10 && stress + 0 < 1000) }' ||
        fail "$* eval gave '$stress' MPa"
    echo "ok: $* fits a model ($stress MPa)"
}

# check_lookup PROGRAM...: a build of the lookup example must agree with the tool, within the
# relative `tolerance` if that is set.
check_lookup() {
    local answer
    answer=$("$@" model.flow "${point[@]}" | awk '$1 ~ /^[0-9]/ && !seen++ { print $1 }')
    awk -v a="$answer" -v b="$stress" -v tolerance="${tolerance:-1e-12}" \
        'BEGIN { exit !((a - b) ^ 2 <= (tolerance * b) ^ 2) }' ||
        fail "$* gave '$answer' MPa, and the tool $stress"
    echo "ok: $* agrees with the tool"
}

# export_uflow TOOL...: writes DEFORM's user routine as linked.f and standalone.f, and copies its caller.
export_uflow() {
    "$@" export model.flow --format uflow -o linked.f >/dev/null
    "$@" export model.flow --format uflow --standalone -o standalone.f >/dev/null
    cp "$repository/tests/packaging/call_uflow.f90" .
}

# check_symbols: standard input must list exactly the functions that the header declares.
check_symbols() {
    diff <("$repository/scripts/documented-symbols") <(LC_ALL=C sort) ||
        fail "the library's exports (>) differ from the header's functions (<)"
    echo "ok: only the documented symbols are exported"
}

# check_contents ROOT LIBRARY
check_contents() {
    local file
    for file in README.md LICENSE-MIT LICENSE-APACHE licenses/serde-*/LICENSE-MIT include/flowstress.h; do
        compgen -G "$1/$file" >/dev/null || fail "the archive lacks $file"
    done
    diff <(git -C "$repository" ls-files fortran_examples | LC_ALL=C sort) \
        <(cd "$1" && find fortran_examples -type f | LC_ALL=C sort) || fail "fortran_examples is not whole"
    # Panic locations name the crates that were linked in.
    grep -aq serde_json- "$2" || fail "$2 names no crates, so its contents cannot be told"
    if grep -aqE '(faer|rayon|clap|ndarray)[a-z_-]*-[0-9]' "$2"; then
        fail "$2 holds more than the runtime"
    fi
    echo "ok: the archive is complete, and its library is the runtime alone"
}

# build_with_cmake ROOT [OPTION...]: builds a user's project in ./cmake.
build_with_cmake() {
    local root=$1
    shift
    {
        cmake -S "$repository/tests/packaging" -B cmake -DCMAKE_PREFIX_PATH="$root" \
            -DWANTED_VERSION="$(pkg-config --modversion "$root/lib/pkgconfig/flowstress.pc")" "$@" &&
            cmake --build cmake
    } >cmake.log 2>&1 || fail "cmake: $(cat cmake.log)"
}
