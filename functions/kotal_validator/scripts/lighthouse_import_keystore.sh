validators=$KOTAL_DATA_PATH/validators

# Lighthouse loads keystores from any depth, whether or not its definitions list them.
is_kept() {
    case $1 in
    *keystore*.json) return 1 ;;
    slashing_protection* | api-token.txt | .secp-sk | *.log | *.log.*) return 0 ;;
    *) return 1 ;;
    esac
}

import_key() {
    run_client "$@" account validator import \
        --datadir "$KOTAL_DATA_PATH" \
        --network "$KOTAL_NETWORK" \
        --keystore "$keystore" \
        --password-file "$key_dir/password.txt" \
        --reuse-password
}

# Lighthouse would try the same password for ever.
check_line() {
    case $1 in
    *'Invalid password'*) reject_key 'wrong keystore password' ;;
    esac
}

# Lighthouse refuses to start when its slashing database is lost. A fresh import would get round
# that by registering the keys in an empty one. The key cache shows that a validator has run here.
key_cache=$validators/validator_key_cache.json
database=$validators/slashing_protection.sqlite
if [ -e "$key_cache" ] && [ ! -e "$database" ]; then
    fail "$database is missing: restore it, or delete $key_cache to sign without its history"
fi

import_keys "$validators" "$@"
