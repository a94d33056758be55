# shellcheck shell=bash
# What the packaging scripts take from Debian: source packages, another architecture's libraries, and notices.

# shellcheck source=tools/prepare.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../prepare.sh"

# The Debian archives that this machine installs from, as "URL SUITE" lines, the release itself first.
list_debian_archives() {
    # shellcheck disable=SC2016 # apt's own variables
    apt-get indextargets --format '$(RELEASE) $(REPO_URI)' 'Origin: Debian' 'Identifier: Packages' |
        sort -u | awk '{ print $2, $1 }' | grep . ||
        fail "This needs Debian, with its package lists: apt-get update"
}

# run_private_apt DIRECTORY ARCHITECTURE ARGUMENT...: apt-get with lists of its own, which leaves the machine's alone.
run_private_apt() {
    local directory=$1 architecture=$2
    shift 2
    mkdir -p "$directory"/{lists,archives}/partial
    touch "$directory/status"
    list_debian_archives | sed 's/.*/deb & main\ndeb-src & main/' >"$directory/sources.list"
    local apt=(apt-get --yes -o "Dir::State=$directory" -o "Dir::State::status=$directory/status" -o "Dir::Cache=$directory"
        -o "Dir::Etc::SourceList=$directory/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture")
    run_quietly "${apt[@]}" update
    run_quietly "${apt[@]}" "$@"
}

# copy_notices DIRECTORY PACKAGE...: each one's copyright file, the licenses that it cites, and where its source is.
copy_notices() {
    local directory=$1 package license
    shift
    mkdir -p "$directory"
    for package; do
        cp "/usr/share/doc/${package%:*}/copyright" "$directory/${package%:*}.txt"
    done
    for license in /usr/share/common-licenses/*[0-9]; do
        if grep -qF "${license##*/}" "$directory"/*.txt; then
            cp "$license" "$directory"
        fi
    done
    {
        echo "This build of boxeval contains the Debian packages below, unchanged. The notice of each is in NAME.txt."
        echo "It is based in part on the work of the FreeType Team (https://freetype.org)."
        echo "It is based in part on the work of the Independent JPEG Group."
        echo
        dpkg-query --show --showformat='${Package}: apt-get source ${source:Package}=${source:Version}\n' "$@"
    } >"$directory/README"
}

# The packages that contain the files named on standard input. A name may be a pattern.
find_owning_packages() {
    xargs dpkg-query --search | sed 's/: .*//' | sort -u
}
