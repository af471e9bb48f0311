# shellcheck shell=bash
# For benchmarks on a noisy machine: contenders take turns, and medians are compared.

declare -A samples=()

# sample NAME COMMAND...: adds the command's wall time, in microseconds.
sample() {
    local start=${EPOCHREALTIME/[.,]/}
    "${@:2}" >/dev/null || { echo "failed: ${*:2}" >&2 && exit 1; }
    samples[$1]+="$((${EPOCHREALTIME/[.,]/} - start)) "
}

# quantile NAME FRACTION, in milliseconds.
quantile() {
    tr ' ' '\n' <<<"${samples[$1]% }" | sort -n |
        awk -v fraction="$2" '{ value[NR] = $1 } END { printf "%.1f", value[int((NR - 1) * fraction + 1.5)] / 1000 }'
}

# "MEDIAN ms (FIRST-THIRD quartile)"
summary() {
    echo "$(quantile "$1" 0.5) ms ($(quantile "$1" 0.25)-$(quantile "$1" 0.75))"
}

ratio() {
    awk -v over="$(quantile "$1" 0.5)" -v under="$(quantile "$2" 0.5)" 'BEGIN { printf "%.2f", over / under }'
}
