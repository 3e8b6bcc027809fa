# Usage: sh postgres.sh PORT FOLDER. Runs a new PostgreSQL in that folder, which asks for no password.
set -e
# PostgreSQL refuses to run as root. In a user namespace root can go by another id, and keep its files.
if [ "$(id -u)" = 0 ]; then exec unshare --map-user=65534 --map-group=65534 sh "$0" "$@"; fi
# Debian keeps these programs off PATH.
for folder in /usr/lib/postgresql/*/bin; do PATH=$PATH:$folder; done
initdb --pgdata "$2" --username postgres --auth trust --encoding UTF8 --locale C --no-sync > /dev/null
exec postgres -D "$2" -p "$1" -k "" -c fsync=off -c timezone=UTC
