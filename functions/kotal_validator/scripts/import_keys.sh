# For clients with one init container per key. Prysm's own image has a shell and coreutils but
# no grep or sed. The client's part defines `import_key` and `check_line`.

# Generous, because scrypt is slow on a busy node.
import_seconds=50

# Usage: import_keys FOLDER PROGRAM...
# The first container clears the client's FOLDER of keys, and each one adds its own. An import
# that stopped half way can leave a torn wallet, or a key that the client will skip from then on,
# so the attempt after it clears FOLDER too and imports the earlier keys again.
import_keys() {
    folder=$1
    shift
    unfinished=$KOTAL_DATA_PATH/.import-unfinished
    index=$KOTAL_KEYSTORE_INDEX
    [ ! -e "$unfinished" ] || index=0
    mkdir -p "$KOTAL_DATA_PATH"
    touch "$unfinished"
    [ "$index" -gt 0 ] || clear_folder "$folder"
    while [ "$index" -le "$KOTAL_KEYSTORE_INDEX" ]; do
        for keystore in "${KOTAL_KEY_DIR%/*}"/*/"keystore-$index.json"; do
            key_dir=${keystore%/*}
            secret=${key_dir##*/}
            import_key "$@"
        done
        index=$((index + 1))
    done
    rm "$unfinished"
}

# Runs the client and reads its output as it comes, since after a wrong password it may exit 0 or
# never exit. The client's process id goes down the pipe first, and its exit status last.
run_client() {
    {
        status=0
        # shellcheck disable=SC2016
        timeout -s KILL "$import_seconds" /bin/sh -c 'echo "$$"; exec "$@"' sh "$@" || status=$?
        printf '\nexit status %s\n' "$status"
    } </dev/null 2>&1 | watch_client
}

watch_client() {
    read -r pid
    case $pid in
    *[!0-9]*) fail "Secret $secret: could not run the client: $pid" ;;
    esac
    while IFS= read -r line; do
        case $line in
        '') continue ;;
        'exit status 0') return 0 ;;
        'exit status 137')
            fail "Secret $secret: import killed (out of memory, or over $import_seconds seconds)"
            ;;
        'exit status '*) fail "Secret $secret: import failed with $line" ;;
        esac
        printf '%s\n' "$line"
        check_line "$line"
    done
    fail "Secret $secret: import was interrupted"
}

# For `check_line`: stops the client and the container.
reject_key() {
    kill -KILL "$pid" 2>/dev/null || true
    fail "Secret $secret: $1"
}
