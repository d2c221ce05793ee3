export LC_ALL=C
keys=$KOTAL_VALIDATORS_PATH/validator-keys
passwords=$KOTAL_VALIDATORS_PATH/validator-secrets

# The slashing database is beside the key folders.
is_kept() {
    case $1 in
    slashing_protection*) return 0 ;;
    *) return 1 ;;
    esac
}

# Prints the 96 digits of a keystore's pubkey. Text inside a JSON string cannot match, because
# its quotes are escaped.
pubkey_of() {
    tr '\t\r\n' '   ' <"$1" |
        grep -oE '[{,] *"pubkey" *: *"(0[xX])?[0-9a-fA-F]{96}"' |
        grep -oE '[0-9a-fA-F]{96}' |
        tr A-F a-f |
        sort -u
}

# Check every Secret before deleting anything. "$@" collects them as <pubkey>/<Secret name>.
set --
for mount in "$KOTAL_SECRETS_PATH"/validator-keys/*; do
    secret=${mount##*/}
    pubkey=$(pubkey_of "$mount/keystore.json")
    [ "${#pubkey}" -eq 96 ] || fail "Secret $secret: the keystore needs one pubkey of 96 hex digits"
    for other; do
        [ "${other%/*}" != "$pubkey" ] || fail "Secrets ${other#*/} and $secret hold the same key"
    done
    set -- "$@" "$pubkey/$secret"
done

clear_folder "$keys"
clear_folder "$passwords"
umask 077
mkdir -p "$keys" "$passwords"
chmod 700 "$keys" "$passwords"

# Nimbus skips a folder that is not named after its key. It also locks and chmods the files,
# which a Secret mount does not allow.
for key; do
    name=0x${key%/*}
    secret=${key#*/}
    mkdir -p "$keys/$name"
    cat "$KOTAL_SECRETS_PATH/validator-keys/$secret/keystore.json" >"$keys/$name/keystore.json"
    cat "$KOTAL_SECRETS_PATH/validator-secrets/$secret" >"$passwords/$name"
done
