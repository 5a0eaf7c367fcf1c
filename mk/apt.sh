# shellcheck shell=bash
# For the scripts that download Debian's packages. apt works on a state of its own in the directory
# $state, so the machine's packages and settings stay as they are.

start_apt() {
    state=$1
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    : >"$state/status"
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$state/config"
}

apt() {
    apt-get -qq -c "$state/config" -o APT::Sandbox::User="$(id -un)" \
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state" "$@"
}
