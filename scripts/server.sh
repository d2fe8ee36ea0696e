# What scripts/opensearch and scripts/elasticsearch share: one node on loopback, run as an unprivileged user.
# They set `engine`, `version`, `installed_in` and `settings`, define `install` and `launch`, and source this.

usage() {
    cat >&2 <<USAGE
usage: scripts/$name start PORT [SETTING=VALUE]...
       scripts/$name stop PORT     shut down, keeping the data
       scripts/$name kill PORT     the same, with no chance to clean up
       scripts/$name erase PORT    stop, and delete the data

${variables}_CACHE  where the server, its data and its logs go
${variables}_HEAP   the Java heap (default 2g)
USAGE
    exit 2
}

fail() {
    echo "error: $*" >&2
    exit 1
}

setting() {
    local variable=${variables}_$1
    echo "${!variable:-$2}"
}

# Download the zip `artifact` (GROUP:NAME:VERSION) from Maven, check it, and print its path.
from_maven() {
    local artifact=$1 sha256=$2
    mvn --quiet --batch-mode org.apache.maven.plugins:maven-dependency-plugin:3.8.1:get \
        -Dartifact="$artifact:zip" -Dtransitive=false -Dmaven.repo.local="$prefix/maven" >&2
    local file
    file=$(find "$prefix/maven" -name "*-${artifact##*:}.zip")
    echo "$sha256  $file" | sha256sum --check --status || fail "$artifact does not have the expected checksum"
    echo "$file"
}

install_once() {
    [ -e "$prefix/installed" ] && return
    echo "Installing $engine $version in $prefix" >&2
    rm -rf "$prefix"
    install
    rm -rf "$prefix/maven"
    chmod -R a+rX "$prefix"
    touch "$prefix/installed"
}

is_listening() {
    (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null
}

# Process numbers are reused, so one counts only if it still runs this node.
running() {
    [ -e "$node/pid" ] && pid=$(cat "$node/pid") && grep -qsaF -- "$node/config" "/proc/$pid/cmdline"
}

healthy() {
    curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null \
        "http://127.0.0.1:$port/_cluster/health?wait_for_status=yellow&timeout=1s"
}

configure() {
    rm -rf "$node/config" "$node/tmp"
    mkdir -p "$node"/{data,logs,snapshots,tmp}
    cp -RL "$home/config" "$node/config"
    sed -i "s#logs/#$node/logs/#g; s#HeapDumpPath=data#HeapDumpPath=$node/logs#" "$node/config/jvm.options"
    {
        echo "node.name: node-$port"
        echo "network.host: 127.0.0.1"
        echo "http.port: $port"
        echo "path.data: $node/data"
        echo "path.logs: $node/logs"
        # A development machine's disk is often fuller than the watermarks allow.
        echo "cluster.routing.allocation.disk.threshold_enabled: false"
        [[ $* == *path.repo* ]] || echo "path.repo: $node/snapshots"
        [[ $* == *discovery.* ]] || echo "discovery.type: single-node"
        for setting in "$@"; do echo "${setting%%=*}: ${setting#*=}"; done
    } >"$node/config/$name.yml"
    [ "$(id -u)" != 0 ] || chown -R "nobody:$(id -g nobody)" "$node"
}

start() {
    if ! running; then
        ! is_listening || fail "port $port is in use"
        umask 022
        mkdir -p "$cache"
        (
            flock 9
            install_once
        ) 9>"$cache/lock"
        configure "${settings[@]}" "$@"
        local heap
        heap=$(setting HEAP 2g)
        cd "$node"
        launch "-Xms$heap -Xmx$heap" </dev/null >"$node/logs/console.log" 2>&1 &
        pid=$!
        echo "$pid" >"$node/pid"
    fi
    local deadline=$((SECONDS + 240))
    until healthy; do
        kill -0 "$pid" 2>/dev/null || fail "the server stopped; see $node/logs/console.log"
        if ((SECONDS > deadline)); then
            kill -KILL -- "-$pid"
            fail "the server did not become healthy; see $node/logs/console.log"
        fi
        sleep 0.5
    done
    echo "$engine $version is running at http://127.0.0.1:$port" >&2
}

# The signal goes to the whole process group, since Elasticsearch's launcher runs the server as its child.
stop() {
    running || return 0
    kill "-$1" -- "-$pid"
    local deadline=$((SECONDS + 60))
    # A killed process loses its command line a moment before it lets go of its port.
    while running || { ((SECONDS < deadline)) && is_listening; }; do
        ((SECONDS < deadline)) || kill -KILL -- "-$pid"
        sleep 0.2
    done
    rm -f "$node/pid"
}

name=${engine,,} variables=FORTE_${engine^^}
[[ $# -ge 2 && $2 =~ ^[1-9][0-9]{0,4}$ && $2 -le 65535 ]] || usage
action=$1 port=$2
shift 2

# The server refuses to run as root, and no other user can enter root's home.
if [ "$(id -u)" = 0 ]; then
    cache=$(setting CACHE "/var/cache/forte-$name")
    unprivileged=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
else
    cache=$(setting CACHE "${XDG_CACHE_HOME:-$HOME/.cache}/forte/$name")
    unprivileged=(env)
fi
cache=$(realpath -m "$cache")
prefix=$cache/$version
home=$prefix/$installed_in
node=$cache/nodes/$port

case $action in
start) start "$@" ;;
stop) stop TERM ;;
kill) stop KILL ;;
erase) stop KILL && rm -rf "$node" ;;
*) usage ;;
esac
