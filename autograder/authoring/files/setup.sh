#!/usr/bin/env bash
# Runs once, when Gradescope or otter builds the image.
set -euo pipefail
umask 022
cd /autograder/source

install_packages() {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

find_python() {
    local test='import ensurepip, sys; assert sys.version_info[:2] == (3, 15); print(sys.executable)'
    for candidate in python3.15 python3 python; do
        "$candidate" -c "$test" 2>/dev/null && return
    done
}

ldconfig -p | grep libseccomp.so.2 >/dev/null || install_packages libseccomp2

if ! python=$(find_python); then
    python3 -c 'import ensurepip' 2>/dev/null || install_packages ca-certificates python3 python3-venv
    python3 -m venv /opt/uv
    /opt/uv/bin/python -m pip install --no-cache-dir uv
    # Not under root's home, since a worker may run as a user who cannot read it.
    export UV_PYTHON_INSTALL_DIR=/opt/python
    /opt/uv/bin/uv python install --no-bin 3.15
    python=$(/opt/uv/bin/uv python find --managed-python 3.15)
fi

"$python" -m venv /autograder/venv
/autograder/venv/bin/python -m pip install --no-cache-dir -r requirements.txt

chmod go+x /autograder
chmod 700 /autograder/source
# Otter adds the course to its image only after this script.
if [ -d course ]; then
    /autograder/venv/bin/python -m compileall -q autograder
    # The build fails here unless the reference gets full marks in this image.
    /autograder/venv/bin/python -m autograder.hosted.gradescope --self-test /autograder
fi
