set -eu

# Stops the container with a message that `kubectl describe pod` shows too.
fail() {
    printf '%s\n' "$1" >&2
    if [ -w /dev/termination-log ]; then
        printf '%s\n' "$1" >/dev/termination-log || true
    fi
    exit 1
}

# Deletes a folder, except for the files whose name the client's `is_kept` accepts. Listing what
# stays also catches keys in layouts we do not know, and a key left behind can double-sign.
# Kept files are never moved, so being killed half way cannot lose them.
clear_folder() {
    [ -d "$1" ] || return 0
    [ -w "$1" ] || chmod u+w "$1"
    for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
        if [ -d "$entry" ] && [ ! -L "$entry" ]; then
            clear_folder "$entry"
        elif [ -e "$entry" ] || [ -L "$entry" ]; then
            is_kept "${entry##*/}" || rm -f "$entry"
        fi
    done
    rmdir "$1" 2>/dev/null || true
}
